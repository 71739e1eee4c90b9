#include "report/clusters.h"

#include <algorithm>

namespace ferry {
namespace {

// Above this many bytes a call, copying them costs far more than entering the kernel.
constexpr uint64_t small_transfer = 16 * 1024;

bool is_read(const Node &node) {
    return node.call == "read" || node.call == "readv" || node.call == "pread64" ||
           node.call == "recvfrom";
}

bool is_write(const Node &node) {
    return node.call == "write" || node.call == "writev" || node.call == "pwrite64" ||
           node.call == "sendto";
}

// A log may not tell the kind. The compiled code checks it at run time.
bool may_be_file(const Node &node) {
    return node.kind == FILE_KIND_file || node.kind == FILE_KIND_unknown;
}

bool may_be_stream(const Node &node) {
    return may_be_file(node) || node.kind == FILE_KIND_pipe || node.kind == FILE_KIND_tcp ||
           node.kind == FILE_KIND_connection || node.kind == FILE_KIND_local;
}

bool mostly(uint64_t some, const Weight &weight) {
    return some > weight.calls / 2;
}

// A call that fails or sleeps is there to wait for more, and joining it saves nothing.
bool is_small_and_prompt(const Weight &weight) {
    return weight.bytes / weight.calls <= small_transfer && !mostly(error_count(weight), weight) &&
           !mostly(weight.waits, weight);
}

const char *cluster_of_pair(const Node &first, const Node &second, const Weight &weight) {
    if (!mostly(weight.same_descriptor, weight))
        return nullptr;
    if (first.call == "lseek" && second.call == "read" && may_be_file(second))
        return "a seek and a read can become one pread";
    if (!may_be_stream(second) || !is_small_and_prompt(weight))
        return nullptr;
    if (is_write(first) && is_write(second))
        return "neighbouring writes to one descriptor can become one";
    if (is_read(first) && is_read(second))
        return "neighbouring reads of one descriptor can become one";
    return nullptr;
}

// A loop starts with its read, so the first link leads to the write.
bool is_copy_loop(const Sequence &sequence, const Profile &profile, const Graph &graph) {
    if (!sequence.loop || sequence.nodes.size() != 2)
        return false;
    const Node &in = profile.nodes[sequence.nodes[0]];
    const Node &out = profile.nodes[sequence.nodes[1]];
    const Weight &writes = graph.links[sequence.links[0]].weight;
    const Weight &reads = graph.links[sequence.links[1]].weight;
    const auto [less, more] = std::minmax({writes.bytes / writes.calls, reads.bytes / reads.calls});
    return is_read(in) && is_write(out) && may_be_file(in) && may_be_file(out) &&
           !mostly(writes.same_descriptor, writes) && share(less, more) >= 0.9;
}

} // namespace

const char *cluster_in(const Sequence &sequence, const Profile &profile, const Graph &graph) {
    if (!std::ranges::all_of(sequence.links, [&](size_t i) { return graph.links[i].compilable; }))
        return nullptr;
    if (is_copy_loop(sequence, profile, graph))
        return "a copy loop between files can become copy_file_range";
    for (size_t step = 0; step < sequence.links.size(); step++) {
        const Link &link = graph.links[sequence.links[step]];
        const Node &first = profile.nodes[sequence.nodes[step]];
        if (const char *cluster = cluster_of_pair(first, profile.nodes[link.to], link.weight))
            return cluster;
    }
    return nullptr;
}

} // namespace ferry
