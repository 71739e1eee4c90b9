// One run of the server under the load, from its start to its stop.
#pragma once

#include "compare/load_output.h"
#include "compare/plan.h"
#include "compare/progress.h"

#include <set>

namespace ferry {

struct Trial {
    bool with_ferry = false;
    LoadResult load;
    double cpu_seconds = 0; // the server's, during the load
    double wall_seconds = 0;
    std::set<std::string> notes; // what the reader of the result should know

    [[nodiscard]] double cpu_per_unit() const {
        return cpu_seconds / load.work;
    }
    [[nodiscard]] double units_per_second() const {
        return load.work / wall_seconds;
    }
};

// Unless the load reports errors, the work and the CPU time of the result are above zero.
Trial run_trial(const Plan &plan, bool with_ferry, const Progress &progress);

} // namespace ferry
