#include "report/json.h"

#include "base/json.h"
#include "base/shell.h"

#include <algorithm>
#include <cmath>

namespace ferry {
namespace {

Json with_weight(Json object, const Weight &weight) {
    object["calls"] = weight.calls;
    object["ns"] = weight.ns;
    object["waits"] = weight.waits;
    object["wait_ns"] = weight.wait_ns;
    object["bytes"] = weight.bytes;
    object["errors"] = error_count(weight);
    object["errors_by_name"] = Json::object_t(weight.errors.begin(), weight.errors.end());
    object["saved"] = weight.saved;
    object["saved_with_threads"] = weight.saved_with_threads;
    return object;
}

template <typename Value> Json or_null(const Value &value) {
    return value == Value() ? Json() : Json(value);
}

Json site_json(const Site &site) {
    const Frame frame = site.frames.empty() ? Frame() : site.frames.front();
    return {
        {"module", site.module},
        {"address", site.address},
        {"function", or_null(frame.function)},
        {"file", or_null(frame.file)},
        {"line", or_null(frame.line)},
    };
}

Json calls_json(const Analysis &analysis) {
    std::map<std::string, Weight> by_name;
    for (const size_t node : analysis.costliest)
        by_name[analysis.profile.nodes[node].call] += analysis.graph.nodes[node];
    Json calls = Json::array();
    for (const auto &[name, weight] : by_name)
        calls.push_back(with_weight({{"call", name}}, weight));
    return calls;
}

Json nodes_json(const Profile &profile, const Graph &graph) {
    Json nodes = Json::array();
    for (size_t i = 0; i < profile.nodes.size(); i++) {
        const Node &node = profile.nodes[i];
        nodes.push_back(with_weight(
            {
                {"call", node.call},
                {"kind", name_of(node.kind)},
                {"detail", name_of(node.detail)},
                {"site", node.site ? site_json(profile.sites[*node.site]) : Json()},
            },
            graph.nodes[i]));
    }
    return nodes;
}

Json edges_json(const Graph &graph) {
    Json edges = Json::array();
    for (const Link &link : graph.links)
        edges.push_back({
            {"from", link.from ? Json(*link.from) : Json()},
            {"to", link.to},
            {"calls", link.weight.calls},
        });
    return edges;
}

Json advice_json(const Advice &advice) {
    return {{"remedy", name_of(advice.remedy)}, {"why", advice.why}};
}

// A damaged profile can give an estimate that no integer holds.
int64_t rounded(double estimate) {
    return std::llround(std::clamp(estimate, -9e18, 9e18));
}

Json sequences_json(const Analysis &analysis) {
    Json sequences = Json::array();
    for (size_t i = 0; i < analysis.sequences.size(); i++) {
        const Sequence &sequence = analysis.sequences[i];
        Json advice = Json::array();
        for (const Advice &each : analysis.advice[i])
            advice.push_back(advice_json(each));
        sequences.push_back({
            {"loop", sequence.loop},
            {"times", sequence.times},
            {"nodes", sequence.nodes},
            {"calls", rounded(sequence.calls)},
            {"busy_ns", rounded(sequence.busy_ns)},
            {"saved", rounded(sequence.saved)},
            {"advice", advice},
        });
    }
    return sequences;
}

Json threads_json(const Profile &profile, const Graph &graph) {
    Json threads = Json::array();
    for (size_t i = 0; i < profile.threads.size(); i++) {
        const Thread &thread = profile.threads[i];
        threads.push_back(with_weight(
            {
                {"program", thread.program},
                {"pid", thread.pid},
                {"tid", thread.tid},
                {"count", thread.count},
            },
            graph.threads[i]));
    }
    return threads;
}

} // namespace

void print_report_json(const Analysis &analysis) {
    const Profile &profile = analysis.profile;
    const Graph &graph = analysis.graph;
    Json gaps = Json::array();
    for (const Gap &gap : profile.gaps)
        gaps.push_back({{"program", gap.program}, {"reason", gap.reason}});
    Json obstacles = Json::array();
    for (const auto &[program, obstacle] : graph.obstacles)
        obstacles.push_back({{"program", program}, {"reason", reason_explanation(obstacle)}});
    Json next = advice_json(analysis.next);
    next["command"] = or_null(shell_line(analysis.next.command));
    print_json({
        {"version", 1},
        {"source", profile.source == Source::ferry ? "ferry" : "strace"},
        {"command", profile.command},
        {"seconds", profile.seconds},
        {"timed", profile.timed},
        {"ending", or_null(profile.ending)},
        {"lost_calls", profile.lost_calls},
        {"totals", with_weight(Json::object(), graph.total)},
        {"calls", calls_json(analysis)},
        {"nodes", nodes_json(profile, graph)},
        {"edges", edges_json(graph)},
        {"sequences", sequences_json(analysis)},
        {"threads", threads_json(profile, graph)},
        {"gaps", gaps},
        {"obstacles", obstacles},
        {"next", next},
    });
}

} // namespace ferry
