// The part of a graph that is drawn.
#pragma once

#include "report/analysis.h"

#include <set>

namespace ferry {

struct ExcerptLimits {
    size_t nodes;
    size_t links;
    double least_share; // of the most frequent link's calls
};

struct Excerpt {
    std::set<size_t> nodes;
    std::set<size_t> links;
};

// The sequences' links come first, then the most frequent of the rest.
Excerpt choose_excerpt(const Analysis &analysis, const ExcerptLimits &limits);

// Its connected parts, the one with the most frequent link first.
std::vector<Excerpt> parts_of(const Excerpt &excerpt, const Graph &graph);

// Empty if nothing was left out.
std::string omission_text(const Excerpt &excerpt, const Analysis &analysis);

} // namespace ferry
