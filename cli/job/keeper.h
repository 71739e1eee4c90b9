// The process between `ferry` and a command. It adopts the command's orphans, so that none escapes
// being counted, and stops them all on SIGTERM, which it also gets if `ferry` is killed.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

namespace ferry {

struct JobSpec {
    std::function<void()> exec;
    // Whether the job goes on when its first process exits with status 0 and leaves others.
    bool may_daemonise = false;
    std::chrono::duration<double> time_to_stop{2}; // from SIGTERM to SIGKILL
};

// Runs in a new child of `parent`, and exits with the command's status as a shell would give it.
[[noreturn]] void become_keeper(const JobSpec &spec, pid_t parent, int output);

int shell_status(int wait_status);

} // namespace ferry
