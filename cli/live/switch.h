// `ferry off` and `ferry on`
#pragma once

#include <sys/types.h>

namespace ferry {

void switch_tree(pid_t root, bool off);

} // namespace ferry
