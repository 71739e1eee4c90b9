// `ferry stat`
#pragma once

#include <sys/types.h>

namespace ferry {

void print_stat(pid_t root, bool as_json);

enum class StatFormat { table, json, prometheus };

// Of every process that has loaded Ferry.
void print_host_stat(StatFormat format);

} // namespace ferry
