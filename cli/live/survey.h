// The state and the counts of a process and its descendants.
#pragma once

#include "control/counters.h"
#include "control/reasons.h"
#include "control/settings.h"

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

namespace ferry {

using Counts = std::array<uint64_t, COUNTER_COUNT>;

struct Member {
    pid_t pid = 0;
    std::string name;
    bool has_runtime = false;
    bool off = false;
    engine chosen_engine = ENGINE_AUTO;
    reason obstacle = REASON_none; // REASON_COUNT if the process gave one that does not exist
    Counts counts{};
};

struct Survey {
    std::vector<Member> members; // the root comes first
    Counts past{};
    Counts totals{};
    std::vector<std::string> unreachable; // a message for each process that was left out
};

Survey survey_tree(pid_t root);

// By family and not by tree, since a family's counts never go down.
struct HostSurvey {
    std::vector<Survey> families;
    std::vector<std::string> unreachable;
};

HostSurvey survey_host();

} // namespace ferry
