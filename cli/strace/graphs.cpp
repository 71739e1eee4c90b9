#include "strace/graphs.h"

namespace ferry::strace {
namespace {

constexpr size_t most_programs = 1024;
constexpr size_t most_sites = 16'384;
constexpr size_t most_entries = 100'000;
constexpr size_t longest_text = 512;

} // namespace

Text Graphs::program(const std::string &path) {
    if (programs.size() >= most_programs && !programs.contains(path))
        return {};
    return *programs.insert(path).first;
}

std::optional<size_t> Graphs::site(const StackFrame &frame) {
    const std::pair key(frame.address, std::hash<Text>()(frame.module));
    if (const auto found = sites.find(key); found != sites.end())
        return found->second;
    if (sites.size() >= most_sites)
        return std::nullopt;
    Site site;
    site.module = frame.module.substr(0, longest_text);
    site.address = frame.address;
    if (!frame.function.empty())
        site.frames.emplace_back().function = frame.function.substr(0, longest_text);
    return sites[key] = builder.site(std::move(site));
}

Position Graphs::begin_thread(Text program, int pid, int tid) {
    return {.graph = builder.begin_thread(std::string(program), pid, tid), .node = {}};
}

std::optional<size_t> Graphs::node(const Call &call) {
    const uint64_t key = (call.site ? *call.site + 1 : 0) << 32 | uint64_t{call.name->index} << 16 |
                         static_cast<uint64_t>(call.kind << 8 | call.outcome.detail);
    if (const auto found = nodes.find(key); found != nodes.end())
        return found->second;
    if (entries >= most_entries)
        return std::nullopt;
    return nodes[key] = builder.node({call.name->text, call.site, call.kind, call.outcome.detail});
}

void Graphs::add(Position &position, const Call &call) {
    auto &edges = profile().threads[position.graph].edges;
    const auto to = node(call);
    const Edge edge{position.node, to.value_or(0)};
    auto place = edges.find(edge);
    if (!to || (place == edges.end() && entries >= most_entries)) {
        profile().lost_calls++;
        return;
    }
    if (place == edges.end()) {
        place = edges.try_emplace(edge).first;
        entries++;
    }
    position.node = to;
    Weight &weight = place->second;
    weight.calls++;
    weight.ns += call.ns;
    weight.waits += call.waited;
    weight.wait_ns += call.waited ? call.ns : 0;
    weight.bytes += call.bytes;
    weight.saved += call.outcome.saved;
    weight.saved_with_threads += call.outcome.saved_with_threads;
    weight.borrows += call.outcome.borrows;
    weight.same_descriptor += call.same_descriptor;
    if (!call.error.empty() && (entries < most_entries || weight.errors.contains(call.error)))
        entries += weight.errors[call.error]++ == 0;
}

} // namespace ferry::strace
