#include "report/dot.h"

#include "report/quantities.h"
#include "report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ferry {
namespace {

constexpr ExcerptLimits drawable{.nodes = 150, .links = 300, .least_share = 0};
constexpr size_t label_width = 32;

struct Heat {
    double least_share;
    const char *line;
    const char *fill;
};

constexpr std::array<Heat, 4> heats{{
    {0, "#8c959f", "#f6f8fa"},
    {0.02, "#b08800", "#fff8dc"},
    {0.15, "#d9640a", "#ffe8cc"},
    {0.5, "#c62828", "#ffdcd7"},
}};

size_t heat_of(double part) {
    return std::ranges::count_if(heats, [&](const Heat &h) { return part >= h.least_share; }) - 1;
}

// In a label Graphviz reads both backslash escapes and HTML entities.
std::string escaped(const std::string &text) {
    std::string result;
    for (const char letter : text) {
        if (letter == '"' || letter == '\\')
            result += '\\';
        result += letter;
        if (letter == '&')
            result += "amp;";
    }
    return result;
}

std::string node_label(const Node &node, const Weight &weight, const Profile &profile) {
    Place place = place_of(node, profile);
    if (!place.function.empty() && !place.in_source)
        place.location.clear(); // the offset would add a line, and tell little
    std::string label = escaped(call_text(node));
    for (const std::string &part : {place.function, place.location})
        if (!part.empty())
            label += "\\n" + escaped(shortened(part, label_width));
    label += "\\n" + count_text(weight.calls, "call");
    return profile.timed ? label + ", " + time_text(busy_ns(weight)) : label;
}

std::string classes_of(size_t index, size_t heat, const Analysis &analysis,
                       std::vector<size_t> Sequence::*members) {
    std::string classes = fmt::format("heat{}", heat);
    for (size_t i = 0; i < analysis.sequences.size(); i++)
        if (std::ranges::count(analysis.sequences[i].*members, index) > 0)
            classes += fmt::format(" s{}", i);
    return classes;
}

// Graphviz puts the node that it meets first on top, so loops are read from their start.
std::vector<size_t> in_reading_order(const Analysis &analysis, std::set<size_t> nodes) {
    std::vector<size_t> order;
    for (const Sequence &sequence : analysis.sequences)
        for (const size_t node : sequence.nodes)
            if (nodes.erase(node) > 0)
                order.push_back(node);
    order.insert(order.end(), nodes.begin(), nodes.end());
    return order;
}

std::string node_lines(const Analysis &analysis, const Excerpt &excerpt) {
    const Graph &graph = analysis.graph;
    uint64_t most = 0;
    for (const Weight &weight : graph.nodes)
        most = std::max(most, weight.calls);
    std::string lines;
    for (const size_t index : in_reading_order(analysis, excerpt.nodes)) {
        const Weight &weight = graph.nodes[index];
        const size_t heat = heat_of(share(weight.calls, most));
        lines += fmt::format(
            R"(  n{0} [label="{1}", id="n{0}", class="{2}", color="{3}", fillcolor="{4}"];)"
            "\n",
            index, node_label(analysis.profile.nodes[index], weight, analysis.profile),
            classes_of(index, heat, analysis, &Sequence::nodes), heats[heat].line,
            heats[heat].fill);
    }
    return lines;
}

std::string edge_lines(const Analysis &analysis, const Excerpt &excerpt) {
    const std::vector<Link> &links = analysis.graph.links;
    std::string lines;
    if (std::ranges::any_of(excerpt.links, [&](size_t index) { return !links[index].from; }))
        lines += "  start [shape=plaintext, style=\"\"];\n";
    for (const size_t index : excerpt.links) {
        const Link &link = links[index];
        const double part = share(link.weight.calls, links.front().weight.calls);
        const size_t heat = heat_of(part);
        lines += fmt::format(R"(  {} -> n{} [label="  {}  ", id="e{}", class="{}", color="{}", )"
                             "penwidth={:.1f}, weight={}];\n",
                             link.from ? fmt::format("n{}", *link.from) : "start", link.to,
                             count_text(link.weight.calls), index,
                             classes_of(index, heat, analysis, &Sequence::links), heats[heat].line,
                             1 + 3 * part, 1 + heat * heat);
    }
    return lines;
}

} // namespace

std::string dot_text(const Analysis &analysis, const Excerpt &excerpt, const std::string &caption) {
    // The limits on iterations bound the time that a tangled graph takes.
    return fmt::format(R"(digraph calls {{
  graph [label="{}", fontname="Helvetica", ranksep=0.25, nodesep=0.3, nslimit=4, mclimit=0.5];
  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, margin="0.22,0.04"];
  edge [fontname="Helvetica", fontsize=10, arrowsize=0.7];
{}{}}}
)",
                       escaped(caption), node_lines(analysis, excerpt),
                       edge_lines(analysis, excerpt));
}

std::string dot_report(const Analysis &analysis) {
    const Excerpt excerpt = choose_excerpt(analysis, drawable);
    return dot_text(analysis, excerpt, omission_text(excerpt, analysis));
}

} // namespace ferry
