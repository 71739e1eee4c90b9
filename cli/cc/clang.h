// Finding Clang, and asking what it would do.
#pragma once

#include "base/programs.h"

namespace ferry {

// Throws if there is none.
std::string find_clang();

// `command` starts with Clang's path. Only Clang knows which of its words are inputs, and of what.
bool would_link(Command command);

} // namespace ferry
