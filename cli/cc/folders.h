// What tells the compiler, the linker and the loader where Ferry is, unless they look there anyway.
#pragma once

#include "base/programs.h"

namespace ferry {

Command include_options();
Command library_options();
Command rpath_options();

} // namespace ferry
