// The arguments of a call, from strace's text back to what the kernel was given.
#pragma once

#include "rules/forecast.h"
#include "strace/line.h"

#include <array>
#include <vector>

namespace ferry::strace {

// Those that the log does not show are empty.
using Arguments = std::array<Text, 6>;

Arguments split_arguments(Text text);

// Of an argument like ["ls", "-l"].
std::vector<std::string> strings_in(Text array);

// Of an argument like "/etc/passwd".
std::string string_in(Text argument);

// False for the empty path that turns a call on a path into one on a descriptor.
bool names_path(const Arguments &arguments);

// Of a call that makes a thread or process, given all its arguments.
long clone_flags(Text arguments);

observation observe(long number, const Arguments &arguments, const Result &result);

} // namespace ferry::strace
