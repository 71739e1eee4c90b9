#include "strace/arguments.h"

#include "rules/lookups.h"
#include "strace/constants.h"

#include <cerrno>
#include <cstring>
#include <functional>
#include <unordered_map>

namespace ferry::strace {
namespace {

constexpr size_t most_strings = 256;
constexpr int highest_errno = 133;
constexpr long some_pointer = 1;

// Where the string that opens at `quote` closes.
size_t end_of_string(Text text, size_t quote) {
    while ((quote = text.find('"', quote + 1)) != Text::npos) {
        size_t backslashes = 0;
        while (text[quote - 1 - backslashes] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return quote;
    }
    return text.size();
}

// Where the annotation that opens at `start` closes. A path in it may hold brackets and commas.
size_t end_of_annotation(Text text, size_t start) {
    const bool is_path = text.substr(start).starts_with("</");
    size_t end = text.find('>', start);
    while (!is_path && end != Text::npos && text[end - 1] == '-')
        end = text.find('>', end + 1);
    return std::min(end, text.size());
}

size_t length_of_argument(Text text) {
    int depth = 0;
    for (size_t place = 0; place < text.size(); place++) {
        switch (text[place]) {
        case '"':
            place = end_of_string(text, place);
            break;
        case '<':
            if (text.substr(place).starts_with("<<"))
                place++;
            else
                place = end_of_annotation(text, place);
            break;
        case '(':
        case '[':
        case '{':
            depth++;
            break;
        case ')':
        case ']':
        case '}':
            depth--;
            break;
        case ',':
            if (depth <= 0)
                return place;
            break;
        default:
            break;
        }
    }
    return text.size();
}

long register_value(Text argument) {
    if (argument.empty())
        return 0;
    return is_in_constant(argument[0]) || argument[0] == '-' ? value_of(argument) : some_pointer;
}

int error_number(Text name) {
    static const auto numbers = [] {
        std::unordered_map<Text, int> table;
        for (int error = 1; error <= highest_errno; error++)
            if (const char *known = strerrorname_np(error))
                table.emplace(known, error);
        return table;
    }();
    const auto found = numbers.find(name);
    return found == numbers.end() ? EINTR : found->second; // the kernel's own, as ERESTARTSYS
}

long value_behind_pointer(long number, const Arguments &arguments) {
    const auto field = [](Text argument, Text mark) {
        return register_value(after(argument, mark));
    };
    switch (number) {
    case SYS_setsockopt:
        return field(arguments[3], "[");
    case SYS_ioctl:
        return field(arguments[2], "[");
    case SYS_epoll_ctl: // older versions do not name the field
        return field(arguments[3], arguments[3].starts_with("{events=") ? "=" : "{");
    case SYS_clone3:
        return clone_flags(arguments[0]);
    default:
        return 0;
    }
}

uint64_t hash_of_path(long number, const Arguments &arguments) {
    const bool at = lookup_is_at(number);
    if (!at && number != SYS_open && number != SYS_stat && number != SYS_lstat)
        return 0;
    const std::string path = string_in(arguments[at]);
    const bool follows_descriptor =
        at && !path.starts_with('/') && value_of(arguments[0]) != AT_FDCWD;
    if (path.empty() || path.size() > LONGEST_KEPT_PATH || follows_descriptor)
        return 0;
    return std::hash<std::string>()(path);
}

} // namespace

Arguments split_arguments(Text text) {
    Arguments arguments;
    for (Text &argument : arguments) {
        skip_spaces(text);
        argument = text.substr(0, length_of_argument(text));
        if (argument.size() == text.size())
            break;
        text.remove_prefix(argument.size() + 1);
    }
    return arguments;
}

std::vector<std::string> strings_in(Text array) {
    std::vector<std::string> strings;
    while (strings.size() < most_strings && !(array = after(array, "\"")).empty()) {
        strings.push_back(take_escaped(array, '"'));
        if (array.starts_with("..."))
            strings.back() += "...";
    }
    return strings;
}

std::string string_in(Text argument) {
    return skip(argument, "\"") ? take_escaped(argument, '"') : "";
}

bool names_path(const Arguments &arguments) {
    return arguments[1] != "\"\"" && arguments[1] != "NULL";
}

long clone_flags(Text arguments) {
    return register_value(after(arguments, "flags="));
}

observation observe(long number, const Arguments &arguments, const Result &result) {
    observation seen{};
    seen.number = number;
    std::ranges::transform(arguments, seen.arg, register_value);
    if (number == SYS_clone) // strace prints its flags second
        seen.arg[0] = clone_flags(arguments[1]);
    seen.result =
        result.error.empty() ? result.value.value_or(-EINTR) : -error_number(result.error);
    seen.value = value_behind_pointer(number, arguments);
    seen.path = hash_of_path(number, arguments);
    seen.now = 1; // strace slows a program, so its pace says nothing about the load
    return seen;
}

} // namespace ferry::strace
