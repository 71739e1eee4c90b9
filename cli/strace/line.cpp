#include "strace/line.h"

#include <climits>

namespace ferry::strace {
namespace {

constexpr uint64_t highest_pid = 1 << 22;
constexpr uint64_t longest_delay_ns = 100'000'000 * ns_per_second; // more is a date

uint64_t take_fraction_ns(Text &text) {
    uint64_t ns = 0;
    uint64_t unit = ns_per_second;
    if (skip(text, "."))
        for (const char digit : take_while(text, is_digit))
            ns += (digit - '0') * (unit /= 10);
    return ns;
}

std::optional<uint64_t> take_seconds(Text &text) {
    auto seconds = take_digits(text);
    if (!seconds)
        return std::nullopt;
    while (skip(text, ":"))
        seconds = *seconds * 60 + take_digits(text).value_or(0);
    return *seconds * ns_per_second + take_fraction_ns(text);
}

void take_tid(Text &line, Leader &leader) {
    Text rest = line;
    const bool bracketed = skip(rest, "[pid ");
    skip_spaces(rest);
    const auto tid = take_digits(rest);
    if (!tid || *tid > highest_pid)
        return;
    Text program;
    if (skip(rest, "<")) {
        program = take_while(rest, [](char byte) { return byte != '>'; });
        skip(rest, ">");
    }
    if (!skip(rest, bracketed ? "]" : " ") && !skip(rest, "\t"))
        return;
    leader.tid = static_cast<int>(*tid);
    leader.program = program;
    line = rest;
}

void take_times(Text &line, Leader &leader) {
    Text rest = line;
    const auto ns = take_seconds(rest);
    if (!ns || !rest.starts_with(' '))
        return;
    const bool is_time_of_day = line.size() > 2 && line[2] == ':';
    (is_time_of_day || *ns > longest_delay_ns ? leader.time_ns : leader.delay_ns) = ns;
    if (skip(rest, " (+"))
        skip_past(rest, ')');
    line = rest;
}

// Takes the " <0.000012>" of -T from the end.
std::optional<uint64_t> take_duration(Text &text) {
    if (!text.ends_with('>'))
        return std::nullopt;
    const size_t start = text.rfind('<');
    if (start == Text::npos || start == 0 || text[start - 1] != ' ')
        return std::nullopt;
    Text inside = text.substr(start + 1);
    const auto ns = take_seconds(inside);
    if (ns)
        text = text.substr(0, start - 1);
    return ns;
}

std::optional<Result> parse_result(Text text) {
    Result result;
    result.value = take_integer(text);
    if (!result.value && !skip(text, "?"))
        return std::nullopt;
    if (text.empty())
        return result;
    if (text.starts_with('<'))
        result.annotation = text;
    else if (!skip(text, " "))
        return std::nullopt;
    else if (text.starts_with('E'))
        result.error = take_while(text, is_in_constant);
    // Anything else was part of a string.
    if (text.empty() || text.ends_with(')') || text.ends_with('>') || text.ends_with("*/"))
        return result;
    return std::nullopt;
}

Text without_trailing_spaces(Text text) {
    while (text.ends_with(' '))
        text.remove_suffix(1);
    return text;
}

} // namespace

Leader take_leader(Text &line) {
    Leader leader;
    if (line.empty() || line[0] >= 'a')
        return leader;
    take_tid(line, leader);
    skip_spaces(line);
    take_times(line, leader);
    skip_spaces(line);
    // The call's number and the instruction pointer.
    for (int field = 0; field < 2 && line.starts_with('['); field++) {
        Text rest = line.substr(1);
        take_while(rest, [](char byte) {
            return is_digit(byte) || (byte >= 'a' && byte <= 'f') || byte == ' ' || byte == '?';
        });
        if (skip(rest, "] "))
            line = rest;
    }
    return leader;
}

Text take_call_name(Text &text) {
    Text rest = text;
    const Text name = take_while(rest, is_in_name);
    if (name.empty() || !skip(rest, "("))
        return {};
    text = rest;
    return name;
}

Text take_resumed_name(Text &text) {
    Text rest = text;
    if (!skip(rest, "<... "))
        return {};
    const Text name = take_while(rest, is_in_name);
    if (!skip(rest, " resumed>"))
        return {};
    text = rest;
    return name;
}

Remainder parse_remainder(Text text) {
    if (text.ends_with(" ...>")) // unfinished, detached, or "pid changed to"
        return {.arguments = text.substr(0, text.rfind(" <")), .result = {}, .unfinished = true};
    Text rest = text;
    const auto ns = take_duration(rest);
    // From the end, since the arguments may hold any text.
    for (size_t place = rest.size();
         place > 2 && (place = rest.rfind('=', place - 1)) != Text::npos;) {
        if (place < 2 || rest[place - 1] != ' ' || !rest.substr(place).starts_with("= "))
            continue;
        const Text before = without_trailing_spaces(rest.substr(0, place));
        auto result = before.ends_with(')') ? parse_result(rest.substr(place + 2)) : std::nullopt;
        if (result) {
            result->ns = ns;
            return {.arguments = before.substr(0, before.size() - 1), .result = result};
        }
    }
    return {.arguments = text, .result = {}};
}

std::optional<StackFrame> parse_frame(Text line) {
    const size_t end = line.rfind(") [0x");
    if (!skip(line, " > ") || end == Text::npos)
        return std::nullopt;
    Text address = line.substr(end + 2);
    const Text place = line.substr(0, end - 3);
    // A space before it belongs to the path, as in "nginx (deleted)".
    size_t open = place.find('(');
    while (open != Text::npos && open > 0 && place[open - 1] == ' ')
        open = place.find('(', open + 1);
    if (open == Text::npos)
        return std::nullopt;
    const Text function = place.substr(open + 1);
    return StackFrame{.module = place.substr(0, open),
                      .function = function.substr(0, function.rfind("+0x")),
                      .address = take_digits(address, 16).value_or(0)};
}

std::string take_escaped(Text &text, char end) {
    constexpr Text letters = "fnrtv";
    constexpr Text controls = "\f\n\r\t\v";
    std::string plain;
    while (!text.empty() && text[0] != end && plain.size() < PATH_MAX) {
        const bool escaped = text.size() > 1 && skip(text, "\\");
        const bool hexadecimal = escaped && skip(text, "x");
        Text digits = text.substr(0, hexadecimal ? 2 : 3);
        if (const auto code = escaped ? take_digits(digits, hexadecimal ? 16 : 8) : std::nullopt) {
            plain += static_cast<char>(*code);
            text = {digits.begin(), text.end()};
        } else if (!text.empty()) {
            const size_t control = escaped ? letters.find(text[0]) : Text::npos;
            plain += control == Text::npos ? text[0] : controls[control];
            text.remove_prefix(1);
        }
    }
    text.remove_prefix(text.starts_with(end));
    return plain;
}

} // namespace ferry::strace
