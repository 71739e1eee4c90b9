// `ferry stat`
#pragma once

#include <sys/types.h>

namespace ferry {

void print_stat(pid_t root, bool as_json);

} // namespace ferry
