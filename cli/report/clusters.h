// The patterns of calls that `ferry cc --cluster` makes cheaper.
#pragma once

#include "report/sequences.h"

namespace ferry {

// What the compiler could do with the sequence, in a few words, or null.
const char *cluster_in(const Sequence &sequence, const Profile &profile, const Graph &graph);

} // namespace ferry
