// Finding Clang, and asking what it would do.
#pragma once

#include "base/programs.h"

namespace ferry {

// Throws if there is none. A plugin fits only the version that it was built for.
std::string find_clang(bool for_plugin);

// `command` starts with Clang's path. Only Clang knows which of its words are inputs, and of what.
bool would_link(Command command);

} // namespace ferry
