#include "profile/call_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace ferry {
namespace {

const std::unordered_map<std::string_view, long> &numbers() {
    static const std::unordered_map<std::string_view, long> table{
#include "call_numbers.inc"
    };
    return table;
}

} // namespace

std::string call_name(long number) {
    const auto found =
        std::ranges::find_if(numbers(), [number](auto &each) { return each.second == number; });
    return found == numbers().end() ? fmt::format("syscall_{:#x}", number)
                                    : std::string(found->first);
}

std::optional<long> call_number(std::string_view name) {
    const auto found = numbers().find(name);
    return found == numbers().end() ? std::nullopt : std::optional(found->second);
}

std::string error_name(int error) {
    const char *name = strerrorname_np(error);
    return name ? name : fmt::format("errno {}", error);
}

} // namespace ferry
