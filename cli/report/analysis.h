// All that a report says, in whichever form.
#pragma once

#include "report/advice.h"

namespace ferry {

struct Analysis {
    Profile profile;
    Graph graph;
    std::vector<size_t> costliest; // every node that was called, the costliest first
    std::vector<Sequence> sequences;
    std::vector<std::vector<Advice>> advice; // for each sequence
    NextStep next;
};

// `path` is as for choose_next_step.
Analysis analyse(Profile profile, const std::string &path);

} // namespace ferry
