// `ferry profile`.
#pragma once

#include "base/programs.h"

namespace ferry {

// Ends as the command does.
[[noreturn]] void record(const Command &command, const std::string &output);

} // namespace ferry
