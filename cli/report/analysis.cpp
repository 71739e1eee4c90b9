#include "report/analysis.h"

#include <algorithm>

namespace ferry {
namespace {

std::vector<size_t> rank_by_cost(const Graph &graph, bool timed) {
    std::vector<size_t> nodes;
    for (size_t node = 0; node < graph.nodes.size(); node++)
        if (graph.nodes[node].calls > 0)
            nodes.push_back(node);
    std::ranges::stable_sort(nodes, std::greater(), [&](size_t node) {
        const Weight &weight = graph.nodes[node];
        return std::pair(timed ? busy_ns(weight) : 0, weight.calls);
    });
    return nodes;
}

} // namespace

Analysis analyse(Profile profile, const std::string &path) {
    Analysis analysis;
    const Graph &graph = analysis.graph = merge_threads(profile);
    analysis.costliest = rank_by_cost(graph, profile.timed);
    analysis.sequences = find_sequences(profile, graph);
    for (const Sequence &sequence : analysis.sequences)
        analysis.advice.push_back(advise(sequence, profile, graph));
    analysis.next = choose_next_step(analysis.sequences, profile, graph, path);
    analysis.profile = std::move(profile);
    return analysis;
}

} // namespace ferry
