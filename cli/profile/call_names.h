// The names of system calls and errors, as strace spells them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry {

// "syscall_0x1c9" for one that is newer than the headers that Ferry was built with.
std::string call_name(long number);
std::optional<long> call_number(std::string_view name);

std::string error_name(int error);

} // namespace ferry
