// What this host allows.
#pragma once

#include <string>
#include <vector>

namespace ferry {

enum class Grade { ok, note, problem }; // with a problem, Ferry can do nothing here

struct Finding {
    const char *topic;
    Grade grade;
    std::string fact;
    std::string advice = {};
};

std::vector<Finding> examine_host();

bool has_problem(const std::vector<Finding> &findings);

} // namespace ferry
