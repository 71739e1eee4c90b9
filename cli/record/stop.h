// Shows a child's stop to this process's parent, which may be a shell.
#pragma once

#include <sys/types.h>

namespace ferry {

// Stops this process until either it or the child is continued. Signals must be blocked.
// Returns the pid whose SIGCONT, if one is pending, means only that the child runs again.
pid_t stop_along_with(pid_t child, int signal);

} // namespace ferry
