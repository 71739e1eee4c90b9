// Who listens on TCP and Unix sockets.
#pragma once

#include "base/processes.h"

#include <string>
#include <vector>

namespace ferry {

struct Listener {
    std::string inode;
    std::string address; // as /proc/net spells it
    int port = 0;        // 0 for a Unix socket

    bool operator==(const Listener &) const = default;
};

// Those in the network namespace of `pid`.
std::vector<Listener> visible_listeners(pid_t pid);

std::vector<Listener> listeners_of(const Processes &processes);

} // namespace ferry
