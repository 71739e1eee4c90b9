// The hottest runs and loops of calls in the graph.
#pragma once

#include "report/graph.h"

namespace ferry {

// It takes `times` calls from each of its links, and no other sequence takes the same ones.
struct Sequence {
    bool loop = false;
    uint64_t times = 0;
    std::vector<size_t> nodes; // in order; a loop's first is not repeated
    std::vector<size_t> links; // the one after each node, but for the last node of a run

    // Its part of the links' weights.
    double calls = 0;
    double busy_ns = 0;
    double saved = 0;
    double borrows = 0;
};

// Those with the most calls first.
std::vector<Sequence> find_sequences(const Profile &profile, const Graph &graph);

} // namespace ferry
