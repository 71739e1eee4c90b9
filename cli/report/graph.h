// The graphs of all threads, merged into one.
#pragma once

#include "control/reasons.h"
#include "profile/profile.h"

namespace ferry {

// The weight is that of the calls that the edge leads to.
struct Link : Edge {
    Weight weight;
    bool compilable = false; // by Clang, for all that is known
};

// Here `saved` and `borrows` count only where Ferry could act on them.
struct Graph {
    std::vector<Weight> nodes;   // by the profile's indices
    std::vector<Weight> threads; // likewise
    std::vector<Link> links;     // the most frequent first
    Weight total;
    std::map<std::string, reason> obstacles; // programs that `ferry run` cannot enter
};

Graph merge_threads(const Profile &profile);

// The time that was not spent waiting.
uint64_t busy_ns(const Weight &weight);

uint64_t error_count(const Weight &weight);

// From 0 to 1, whatever the numbers are.
double share(double part, double whole);

} // namespace ferry
