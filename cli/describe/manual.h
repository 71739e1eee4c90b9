// The part of ferry(1) that the command's own tables can tell.
#pragma once

#include "describe/outline.h"

namespace ferry {

// Prints the file, with that part in place of the line @REFERENCE@.
void print_manual(const CommandOutline &program, const std::string &path);

} // namespace ferry
