// The descriptors that were meant for the command.
#pragma once

#include <string>

namespace ferry {

// Lets the other end of a pipe see the command close it. Keeps standard error, and what leads to
// the same file as `output`.
void release_inherited_descriptors(const std::string &output);

} // namespace ferry
