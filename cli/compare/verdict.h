// The result of `ferry compare`, for people and for programs.
#pragma once

#include "compare/trial.h"

namespace ferry {

// "12.3 us of CPU per request, 81,000 requests a second"
std::string describe_trial(const Trial &trial);

// The trials form whole pairs, unless the last one has errors; then this throws, after the JSON.
void print_verdict(const std::vector<Trial> &trials, bool as_json);

} // namespace ferry
