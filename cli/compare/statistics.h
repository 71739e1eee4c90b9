// What can be said about a ratio from a few paired measurements.
#pragma once

#include <vector>

namespace ferry {

constexpr double confidence = 0.95;

struct Ratio {
    double estimate;
    double low;
    double high;
};

double geometric_mean(const std::vector<double> &values);

// Student's t interval on the logarithms of at least two pairs' ratios.
Ratio paired_ratio(const std::vector<double> &numerators, const std::vector<double> &denominators);

} // namespace ferry
