// The names that `ferry stat` prints.
#pragma once

#include "live/survey.h"

namespace ferry {

struct CounterSpec {
    counter index;
    const char *name;
    counter_group group;
    const char *meaning;
};

constexpr std::array<CounterSpec, COUNTER_COUNT> counter_specs{{
#define X(name, group, meaning) {COUNTER_##name, #name, group, meaning},
    FERRY_COUNTERS(X)
#undef X
}};

constexpr std::array<const char *, REASON_COUNT + 1> reason_names{
#define X(name, explanation) #name,
    FERRY_REASONS(X)
#undef X
        "unknown"};

inline const char *state_of(const Member &member) {
    if (!member.has_runtime || member.obstacle != REASON_none)
        return "native";
    return member.off ? "off" : "on";
}

} // namespace ferry
