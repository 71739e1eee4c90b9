#include "compare/listeners.h"

#include "base/strings.h"

#include <filesystem>
#include <set>

namespace ferry {
namespace {

std::vector<std::vector<std::string>> read_table(pid_t pid, const char *name) {
    std::vector<std::vector<std::string>> rows;
    for (const std::string &line : split(read_file(proc_path(pid, name)), "\n"))
        rows.push_back(split(line, " "));
    return rows;
}

void add_tcp_listeners(std::vector<Listener> &listeners, pid_t pid, const char *table) {
    enum { address = 1, state = 3, inode = 9 };
    for (const auto &row : read_table(pid, table))
        if (row.size() > inode && row[state] == "0A") // TCP_LISTEN
            listeners.push_back({row[inode], row[address],
                                 std::stoi(split(row[address], ":").back(), nullptr, 16)});
}

void add_unix_listeners(std::vector<Listener> &listeners, pid_t pid) {
    enum { flags = 3, inode = 6, path = 7 };
    for (const auto &row : read_table(pid, "net/unix"))
        if (row.size() > path && row[flags] == "00010000") // __SO_ACCEPTCON
            listeners.push_back({row[inode], row[path]});
}

std::set<std::string> open_files(pid_t pid) {
    std::set<std::string> targets;
    const std::string folder = proc_path(pid, "fd/");
    std::error_code closed;
    for (const int descriptor : numbered_entries(folder))
        targets.insert(std::filesystem::read_symlink(folder + std::to_string(descriptor), closed));
    return targets;
}

} // namespace

std::vector<Listener> visible_listeners(pid_t pid) {
    std::vector<Listener> listeners;
    add_tcp_listeners(listeners, pid, "net/tcp");
    add_tcp_listeners(listeners, pid, "net/tcp6");
    add_unix_listeners(listeners, pid);
    return listeners;
}

std::vector<Listener> listeners_of(const Processes &processes) {
    if (processes.empty())
        return {};
    std::set<std::string> files;
    for (const Process &process : processes)
        files.merge(open_files(process.pid));
    // The tables are long after a load, so read them once, as the youngest process sees them.
    auto listeners = visible_listeners(processes.back().pid);
    std::erase_if(listeners, [&](const Listener &listener) {
        return !files.contains("socket:[" + listener.inode + "]");
    });
    return listeners;
}

} // namespace ferry
