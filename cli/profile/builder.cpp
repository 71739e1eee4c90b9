#include "profile/builder.h"

#include <algorithm>

namespace ferry {

size_t Builder::site(Site site) {
    const auto [place, is_new] = sites.try_emplace({site.module, site.address}, sites.size());
    if (is_new)
        profile.sites.push_back(std::move(site));
    return place->second;
}

size_t Builder::node(const Node &node) {
    const auto [place, is_new] = nodes.try_emplace(node, nodes.size());
    if (is_new)
        profile.nodes.push_back(node);
    return place->second;
}

size_t Builder::begin_thread(const std::string &program, int pid, int tid) {
    auto &threads = profile.threads;
    if (threads.size() < most_separate_threads) {
        threads.push_back({.program = program, .pid = pid, .tid = tid, .edges = {}});
        return threads.size() - 1;
    }
    const auto [place, is_new] = shared_graphs.try_emplace(program, threads.size());
    if (is_new)
        threads.push_back({.program = program, .count = 0, .edges = {}});
    threads[place->second].count++;
    return place->second;
}

void Builder::add_gap(const Gap &gap) {
    if (std::ranges::find(profile.gaps, gap) == profile.gaps.end())
        profile.gaps.push_back(gap);
}

} // namespace ferry
