#include "record/census.h"

#include "base/processes.h"
#include "base/strings.h"

#include <cerrno>
#include <csignal>
#include <utility>

namespace ferry {
namespace {

bool proc_shows_all() {
    bool shows_all = false;
    for (const std::string &mount : split(read_file("/proc/self/mounts"), "\n"))
        if (mount.find(" /proc proc ") != std::string::npos)
            shows_all = mount.find("hidepid=") == std::string::npos;
    return shows_all;
}

// What the processes in namespaces below that of /proc take for their pids.
std::set<pid_t> find_nested_pids() {
    std::set<pid_t> pids;
    for (const pid_t pid : numbered_entries("/proc"))
        if (const auto levels = pids_by_namespace(pid); levels.size() > 1)
            pids.insert(levels.back());
    return pids;
}

} // namespace

bool Census::is_gone(pid_t pid, pid_t tid) {
    if (tgkill(pid, tid, 0) == 0 || errno != ESRCH)
        return false;
    if (!std::exchange(has_looked, true) && proc_shows_all())
        nested_pids = find_nested_pids();
    return nested_pids && !nested_pids->contains(pid);
}

} // namespace ferry
