// Small steps through text. Those that take a reference remove what they have read.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ferry::strace {

using Text = std::string_view;

inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

inline bool is_in_name(char byte) {
    return (byte >= 'a' && byte <= 'z') || is_digit(byte) || byte == '_';
}

inline bool is_in_constant(char byte) {
    return (byte >= 'A' && byte <= 'Z') || is_digit(byte) || byte == '_';
}

inline bool contains(Text text, Text part) {
    return text.find(part) != Text::npos;
}

// What follows the first `mark`, or nothing.
inline Text after(Text text, Text mark) {
    const size_t place = text.find(mark);
    return place == Text::npos ? Text() : text.substr(place + mark.size());
}

inline bool skip(Text &text, Text start) {
    const bool found = text.starts_with(start);
    if (found)
        text.remove_prefix(start.size());
    return found;
}

template <typename Test> Text take_while(Text &text, Test test) {
    size_t length = 0;
    while (length < text.size() && test(text[length]))
        length++;
    const Text taken = text.substr(0, length);
    text.remove_prefix(length);
    return taken;
}

inline void skip_spaces(Text &text) {
    take_while(text, [](char byte) { return byte == ' ' || byte == '\t'; });
}

inline void skip_past(Text &text, char end) {
    take_while(text, [end](char byte) { return byte != end; });
    text.remove_prefix(!text.empty());
}

// 0 if there are too many digits.
inline std::optional<uint64_t> take_digits(Text &text, int base = 10) {
    uint64_t number = 0;
    const char *end = std::from_chars(text.begin(), text.end(), number, base).ptr;
    if (end == text.begin())
        return std::nullopt;
    text = {end, text.end()};
    return number;
}

// As C writes it.
inline std::optional<long> take_integer(Text &text) {
    const bool negative = skip(text, "-");
    const auto size = skip(text, "0x")        ? take_digits(text, 16)
                      : text.starts_with('0') ? take_digits(text, 8)
                                              : take_digits(text);
    return size ? std::optional(static_cast<long>(negative ? -*size : *size)) : std::nullopt;
}

} // namespace ferry::strace
