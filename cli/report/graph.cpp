#include "report/graph.h"

#include "control/program.h"
#include "rules/load.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace ferry {
namespace {

// Fewer threads than this seldom have one ready while another waits.
constexpr uint64_t several_threads = 3;
// A thread that waits less often hardly leaves home.
constexpr uint64_t least_borrows = 16;

using ProcessKey = std::pair<std::string, int>;

ProcessKey process_of(const Thread &thread) {
    return {thread.program, thread.pid};
}

// Without a duration the load counts as heavy, as it does for the forecast.
bool starts_carriers(uint64_t borrows, double seconds) {
    const double windows = std::max(1.0, seconds * 1e9 / carrier_threshold.window_ns);
    return static_cast<double>(borrows) >= windows * carrier_threshold.chances;
}

std::set<ProcessKey> processes_with_carriers(const Profile &profile) {
    struct Crowd {
        uint64_t threads = 0;
        uint64_t borrows = 0;
    };
    std::map<ProcessKey, Crowd> crowds;
    for (const Thread &thread : profile.threads) {
        uint64_t borrows = 0;
        for (const auto &[edge, weight] : thread.edges)
            borrows += weight.borrows;
        Crowd &crowd = crowds[process_of(thread)];
        crowd.threads += std::min(thread.count, borrows / least_borrows);
        crowd.borrows += borrows;
    }
    std::set<ProcessKey> processes;
    for (const auto &[process, crowd] : crowds)
        if (crowd.threads >= several_threads && starts_carriers(crowd.borrows, profile.seconds))
            processes.insert(process);
    return processes;
}

// What `ferry profile` could record, `ferry run` can enter. strace sees every program.
std::map<std::string, reason> find_obstacles(const Profile &profile) {
    std::map<std::string, reason> obstacles;
    if (profile.source != Source::strace)
        return obstacles;
    std::set<std::string> seen;
    for (const Thread &thread : profile.threads) {
        std::error_code unreadable;
        if (!seen.insert(thread.program).second ||
            !std::filesystem::is_regular_file(thread.program, unreadable))
            continue;
        if (const reason obstacle = program_obstacle(AT_FDCWD, thread.program.c_str()))
            obstacles[thread.program] = obstacle;
    }
    return obstacles;
}

} // namespace

Graph merge_threads(const Profile &profile) {
    Graph graph;
    graph.nodes.resize(profile.nodes.size());
    graph.obstacles = find_obstacles(profile);
    const std::set<ProcessKey> carried = processes_with_carriers(profile);
    std::map<Edge, Link> links;
    for (const Thread &thread : profile.threads) {
        const auto found = graph.obstacles.find(thread.program);
        const reason obstacle = found == graph.obstacles.end() ? REASON_none : found->second;
        const bool is_carried = obstacle == REASON_none && carried.contains(process_of(thread));
        Weight &of_thread = graph.threads.emplace_back();
        for (const auto &[edge, recorded] : thread.edges) {
            Weight weight = recorded;
            if (obstacle != REASON_none)
                weight.saved = weight.saved_with_threads = 0;
            if (!is_carried)
                weight.borrows = 0;
            Link &link = links.try_emplace(edge, Link{edge, {}}).first->second;
            link.compilable |= obstacle != REASON_go_binary;
            for (Weight *sum : {&link.weight, &graph.nodes[edge.to], &of_thread, &graph.total})
                *sum += weight;
        }
    }
    for (auto &[edge, link] : links)
        if (link.weight.calls > 0)
            graph.links.push_back(std::move(link));
    std::ranges::stable_sort(graph.links, std::greater(),
                             [](const Link &link) { return link.weight.calls; });
    return graph;
}

uint64_t busy_ns(const Weight &weight) {
    return weight.ns - std::min(weight.ns, weight.wait_ns);
}

uint64_t error_count(const Weight &weight) {
    uint64_t sum = 0;
    for (const auto &[name, count] : weight.errors)
        sum += count;
    return sum;
}

double share(double part, double whole) {
    return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

} // namespace ferry
