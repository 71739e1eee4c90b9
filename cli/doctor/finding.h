// One line of `ferry doctor`.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace ferry {

enum class Grade { ok, note, problem }; // with a problem, Ferry can do nothing here

struct Finding {
    std::string topic;
    Grade grade;
    std::string fact;
    std::string advice = {};
};

using Findings = std::vector<Finding>;

inline bool has_problem(const Findings &findings) {
    return std::ranges::count(findings, Grade::problem, &Finding::grade) > 0;
}

// For whatever protects a program: CPU time is never worth that.
constexpr const char *keep_protection =
    "This protects the program, so keep it. The program runs natively, as it does now.";

} // namespace ferry
