// Reading, splitting and escaping text.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

// Empty if the file cannot be read: files in /proc vanish at any moment.
std::string read_file(const std::string &path);

// Leaves out empty pieces.
std::vector<std::string> split(std::string_view text, std::string_view separators);

// Escapes every byte that a terminal could take for a command.
std::string printable(std::string_view text);

template <typename Number> std::optional<Number> to_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

} // namespace ferry
