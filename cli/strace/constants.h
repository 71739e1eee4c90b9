// The numbers behind the names that strace prints for flags and commands.
#pragma once

#include "strace/scan.h"

namespace ferry::strace {

// Of text that starts like "O_RDONLY|O_CLOEXEC|0x20" or "-1".
long value_of(Text text);

} // namespace ferry::strace
