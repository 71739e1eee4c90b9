// Runs a tool to its end.
#pragma once

#include "base/programs.h"

namespace ferry {

struct Captured {
    bool succeeded = false;
    std::string output;
    std::string errors;
};

// `command` starts with the tool's path.
Captured capture(const Command &command, std::string_view input = {});

} // namespace ferry
