// The processes that /proc shows, and how they are related.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct Process {
    pid_t pid = 0;
    pid_t parent = 0;
    std::string name;
    long started = 0;   // in ticks since the boot
    bool ended = false; // and not yet waited for
    bool stopped = false;
    bool ignores_children = false;
    std::chrono::nanoseconds reaped_cpu{}; // of the descendants that it has waited for

    bool operator==(const Process &) const = default;
};

using Processes = std::vector<Process>;

std::string proc_path(pid_t pid, const std::string &file);

// The entries of a folder that are numbers. Empty if it cannot be read.
std::vector<int> numbered_entries(const std::string &folder);

std::optional<Process> read_process(pid_t pid);

Processes all_processes();

// `root` and its descendants, parents before their children. Empty if `root` is gone.
Processes tree_of(pid_t root, const Processes &all = all_processes());

// Nearest first.
std::vector<pid_t> ancestors_of(pid_t pid, const Processes &all);

// From the namespace of /proc to its own. Empty if it is gone.
std::vector<pid_t> pids_by_namespace(pid_t pid);

// The pid as the process sees it, inside its own namespace.
std::optional<pid_t> inner_pid(pid_t pid);

} // namespace ferry
