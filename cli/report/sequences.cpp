#include "report/sequences.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <string_view>

namespace ferry {
namespace {

// Each search may cross the whole graph, so their number is bounded.
constexpr int most_searches = 64;
constexpr size_t most_sequences = 8;
constexpr uint64_t least_times = 10;
constexpr double least_share = 0.01;
// A link is followed only if it is at most this many times rarer than the one that began the walk.
constexpr uint64_t dominance = 4;

// Takes walks out of the graph, and with each the calls that it explains.
class Walker {
  public:
    explicit Walker(const Graph &graph)
        : links(graph.links), exits(graph.nodes.size()), entries(graph.nodes.size()) {
        for (size_t i = 0; i < links.size(); i++) {
            const Link &link = links[i];
            left.push_back(link.from ? link.weight.calls : 0);
            if (link.from) {
                exits[*link.from].push_back(i);
                entries[link.to].push_back(i);
            }
        }
    }

    std::optional<Sequence> take_heaviest() {
        const auto seed = std::ranges::max_element(left);
        if (seed == left.end() || *seed < least_times)
            return std::nullopt;
        Sequence sequence = walk_from(seed - left.begin());
        sequence.times = UINT64_MAX;
        for (const size_t link : sequence.links)
            sequence.times = std::min(sequence.times, left[link]);
        for (const size_t link : sequence.links)
            left[link] -= sequence.times;
        return sequence;
    }

  private:
    [[nodiscard]] size_t source(size_t link) const {
        return links[link].from.value_or(0);
    }

    [[nodiscard]] std::optional<size_t> dominant(const std::vector<size_t> &choices,
                                                 uint64_t least) const {
        const auto best = std::ranges::max_element(choices, {}, [&](size_t i) { return left[i]; });
        return best != choices.end() && left[*best] >= least ? std::optional(*best) : std::nullopt;
    }

    // The part of the path that leaves `node` and comes back to it.
    [[nodiscard]] Sequence loop_through(size_t node, const std::deque<size_t> &path) const {
        const auto first = std::ranges::find(path, node, [&](size_t i) { return source(i); });
        const auto last =
            std::ranges::find(first, path.end(), node, [&](size_t i) { return links[i].to; });
        Sequence loop = along({first, last + 1});
        loop.loop = true;
        loop.nodes.pop_back();
        return loop;
    }

    [[nodiscard]] Sequence along(std::vector<size_t> path) const {
        Sequence run;
        run.nodes.push_back(source(path.front()));
        for (const size_t link : path)
            run.nodes.push_back(links[link].to);
        run.links = std::move(path);
        return run;
    }

    [[nodiscard]] Sequence walk_from(size_t seed) const {
        const uint64_t least = left[seed] / dominance;
        std::vector<bool> visited(exits.size());
        visited[source(seed)] = true;
        std::deque<size_t> path;
        for (std::optional link = seed; link; link = dominant(exits[links[*link].to], least)) {
            path.push_back(*link);
            const size_t node = links[*link].to;
            if (visited[node])
                return loop_through(node, path);
            visited[node] = true;
        }
        while (const auto link = dominant(entries[source(path.front())], least)) {
            path.push_front(*link);
            const size_t node = source(*link);
            if (visited[node])
                return loop_through(node, path);
            visited[node] = true;
        }
        return along({path.begin(), path.end()});
    }

    const std::vector<Link> &links;
    std::vector<std::vector<size_t>> exits, entries;
    std::vector<uint64_t> left; // the calls of each link that are not yet explained
};

// The lower, the likelier that a turn of a loop begins with this call.
size_t rank_as_start(const Node &node) {
    constexpr auto openers =
        std::to_array<std::string_view>({"epoll_", "accept", "poll", "ppoll", "select", "pselect",
                                         "recv", "open", "lseek", "read", "pread"});
    const bool on_socket = node.kind >= FILE_KIND_connection && node.kind <= FILE_KIND_socket;
    std::string_view call = node.call;
    if (on_socket && call.starts_with("read"))
        call = "recv";
    const auto found = std::ranges::find_if(openers, [&](std::string_view opener) {
        return call.starts_with(opener) && call != "epoll_ctl";
    });
    return found - openers.begin() + (found == openers.end() && node.detail != DETAIL_wait);
}

void turn_to_natural_start(Sequence &loop, const Profile &profile) {
    const auto first = std::ranges::min_element(loop.nodes, {}, [&](size_t node) {
        return std::pair(rank_as_start(profile.nodes[node]), node);
    });
    std::ranges::rotate(loop.links, loop.links.begin() + (first - loop.nodes.begin()));
    std::ranges::rotate(loop.nodes, first);
}

void weigh(Sequence &sequence, const Graph &graph) {
    for (const size_t link : sequence.links) {
        const Weight &weight = graph.links[link].weight;
        const double part = share(sequence.times, weight.calls);
        sequence.calls += sequence.times;
        sequence.busy_ns += part * busy_ns(weight);
        sequence.saved += part * weight.saved;
        sequence.borrows += part * weight.borrows;
    }
}

// What is left of a sequence's more frequent links says nothing new.
bool is_remnant(const Sequence &sequence, const std::vector<Sequence> &earlier) {
    const std::set links(sequence.links.begin(), sequence.links.end());
    return std::ranges::any_of(earlier, [&](const Sequence &other) {
        const auto is_shared = [&](size_t link) { return links.contains(link); };
        return std::ranges::count_if(other.links, is_shared) == std::ssize(links);
    });
}

} // namespace

std::vector<Sequence> find_sequences(const Profile &profile, const Graph &graph) {
    std::vector<Sequence> sequences;
    Walker walker(graph);
    for (int search = 0; search < most_searches; search++) {
        std::optional<Sequence> found = walker.take_heaviest();
        if (!found)
            break;
        weigh(*found, graph);
        if (found->times < least_times || share(found->calls, graph.total.calls) < least_share ||
            is_remnant(*found, sequences))
            continue;
        if (found->loop)
            turn_to_natural_start(*found, profile);
        sequences.push_back(std::move(*found));
    }
    std::ranges::stable_sort(sequences, std::greater(), &Sequence::calls);
    sequences.resize(std::min(sequences.size(), most_sequences));
    return sequences;
}

} // namespace ferry
