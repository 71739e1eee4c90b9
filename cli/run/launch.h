// Becoming the user's command, with Ferry or without.
#pragma once

#include "base/programs.h"
#include "control/reasons.h"

#include <string>

namespace ferry {

// Why Ferry cannot run in this command, on this host. Throws if there is no such program.
reason command_obstacle(const Command &command);

// "NAME runs natively because ..."
std::string native_notice(const std::string &name, reason obstacle);

[[noreturn]] void exec_natively(const Command &command);

// Falls back to a native run, and says why, where Ferry cannot help.
[[noreturn]] void exec_with_ferry(const Command &command);

} // namespace ferry
