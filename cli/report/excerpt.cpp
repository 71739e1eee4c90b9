#include "report/excerpt.h"

#include "report/quantities.h"

#include <fmt/core.h>

#include <algorithm>

namespace ferry {
namespace {

std::set<size_t> ends_of(const Link &link) {
    return {link.from.value_or(link.to), link.to};
}

} // namespace

Excerpt choose_excerpt(const Analysis &analysis, const ExcerptLimits &limits) {
    const std::vector<Link> &links = analysis.graph.links;
    Excerpt excerpt;
    const auto admit = [&](size_t index) {
        const std::set<size_t> ends = ends_of(links[index]);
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

std::vector<Excerpt> parts_of(const Excerpt &excerpt, const Graph &graph) {
    std::vector<Excerpt> parts;
    for (const size_t index : excerpt.links) {
        const std::set<size_t> ends = ends_of(graph.links[index]);
        Excerpt joined{ends, {index}};
        for (Excerpt &part : parts)
            if (std::ranges::any_of(ends, [&](size_t end) { return part.nodes.contains(end); })) {
                joined.nodes.merge(part.nodes);
                joined.links.merge(part.links);
            }
        std::erase_if(parts, [](const Excerpt &part) { return part.links.empty(); });
        parts.push_back(std::move(joined));
    }
    std::ranges::sort(parts, {}, [](const Excerpt &part) { return *part.links.begin(); });
    return parts;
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
