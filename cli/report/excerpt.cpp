#include "report/excerpt.h"

#include "report/quantities.h"

#include <fmt/core.h>

namespace ferry {

Excerpt choose_excerpt(const Analysis &analysis, const ExcerptLimits &limits) {
    const std::vector<Link> &links = analysis.graph.links;
    Excerpt excerpt;
    const auto admit = [&](size_t index) {
        const std::set ends{links[index].from.value_or(links[index].to), links[index].to};
        size_t nodes = excerpt.nodes.size();
        for (const size_t end : ends)
            nodes += !excerpt.nodes.contains(end);
        if (nodes > limits.nodes || excerpt.links.size() == limits.links)
            return;
        excerpt.nodes.insert(ends.begin(), ends.end());
        excerpt.links.insert(index);
    };
    for (const Sequence &sequence : analysis.sequences)
        for (const size_t index : sequence.links)
            admit(index);
    for (size_t index = 0; index < links.size(); index++)
        if (share(links[index].weight.calls, links.front().weight.calls) >= limits.least_share)
            admit(index);
    return excerpt;
}

std::string omission_text(const Excerpt &excerpt, const Analysis &analysis) {
    const Graph &graph = analysis.graph;
    if (excerpt.links.size() == graph.links.size())
        return "";
    double calls = 0;
    for (size_t index = 0; index < graph.links.size(); index++)
        if (!excerpt.links.contains(index))
            calls += graph.links[index].weight.calls;
    const size_t nodes = std::max(analysis.costliest.size(), excerpt.nodes.size());
    return fmt::format("Left out: {} of {} and {} of {}, with {} of the calls.",
                       count_text(nodes - excerpt.nodes.size()), count_text(nodes, "node"),
                       count_text(graph.links.size() - excerpt.links.size()),
                       count_text(graph.links.size(), "edge"),
                       percent_text(calls, graph.total.calls));
}

} // namespace ferry
