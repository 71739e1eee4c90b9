#include "base/processes.h"

#include "base/strings.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>

namespace ferry {

std::optional<Process> read_process(pid_t pid) {
    // The numbers of proc_pid_stat(5).
    constexpr size_t state = 3;
    constexpr size_t ppid = 4;
    constexpr size_t cutime = 16;
    constexpr size_t cstime = 17;
    constexpr size_t num_threads = 20;
    constexpr size_t starttime = 22;
    constexpr size_t sigignore = 33;

    const std::string text = read_file(proc_path(pid, "stat"));
    const size_t name_start = text.find('(') + 1;
    const size_t name_end = text.rfind(')'); // the name may hold anything, brackets too
    if (name_end == std::string::npos)
        return std::nullopt;
    const auto fields = split(std::string_view(text).substr(name_end + 1), " ");
    const auto number = [&](size_t field) { return std::stol(fields.at(field - state)); };
    const std::chrono::nanoseconds second = std::chrono::seconds(1);
    return Process{
        .pid = pid,
        .parent = static_cast<pid_t>(number(ppid)),
        .name = text.substr(name_start, name_end - name_start),
        .started = number(starttime),
        .ended = (fields.at(0) == "Z" || fields.at(0) == "X") && number(num_threads) <= 1,
        .stopped = fields.at(0) == "T" || fields.at(0) == "t",
        .ignores_children = (number(sigignore) & (1L << (SIGCHLD - 1))) != 0,
        .reaped_cpu = second / sysconf(_SC_CLK_TCK) * (number(cutime) + number(cstime)),
    };
}

std::string proc_path(pid_t pid, const std::string &file) {
    return "/proc/" + std::to_string(pid) + "/" + file;
}

std::vector<int> numbered_entries(const std::string &folder) {
    std::vector<int> numbers;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
        if (const auto number = to_number<int>(entry->path().filename().native()))
            numbers.push_back(*number);
    return numbers;
}

Processes all_processes() {
    Processes all;
    for (const pid_t pid : numbered_entries("/proc"))
        if (auto process = read_process(pid))
            all.push_back(std::move(*process));
    return all;
}

Processes tree_of(pid_t root, const Processes &all) {
    Processes tree;
    std::multimap<pid_t, const Process *> children;
    for (const Process &process : all) {
        if (process.pid == root)
            tree.push_back(process);
        else
            children.emplace(process.parent, &process);
    }
    for (size_t i = 0; i < tree.size(); i++)
        for (auto [child, end] = children.equal_range(tree[i].pid); child != end; ++child)
            tree.push_back(*child->second);
    return tree;
}

std::vector<pid_t> ancestors_of(pid_t pid, const Processes &all) {
    std::vector<pid_t> ancestors;
    // Bounded, because a pid that is reused during the scan can make a cycle.
    while (ancestors.size() < all.size()) {
        const auto process = std::ranges::find(all, pid, &Process::pid);
        if (process == all.end() || process->parent == 0)
            break;
        pid = ancestors.emplace_back(process->parent);
    }
    return ancestors;
}

std::vector<pid_t> pids_by_namespace(pid_t pid) {
    std::vector<pid_t> pids;
    for (const std::string &line : split(read_file(proc_path(pid, "status")), "\n"))
        if (line.starts_with("NSpid:"))
            for (const std::string &word : split(line, "\t"))
                if (const auto number = to_number<pid_t>(word))
                    pids.push_back(*number);
    return pids;
}

std::optional<pid_t> inner_pid(pid_t pid) {
    const std::vector<pid_t> pids = pids_by_namespace(pid);
    return pids.empty() ? std::nullopt : std::optional(pids.back());
}

} // namespace ferry
