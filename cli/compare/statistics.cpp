#include "compare/statistics.h"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <valarray>

namespace ferry {
namespace {

std::valarray<double> logarithms(const std::vector<double> &values) {
    return std::log(std::valarray<double>(values.data(), values.size()));
}

} // namespace

double geometric_mean(const std::vector<double> &values) {
    return std::exp(logarithms(values).sum() / static_cast<double>(values.size()));
}

Ratio paired_ratio(const std::vector<double> &numerators, const std::vector<double> &denominators) {
    const std::valarray<double> logs = logarithms(numerators) - logarithms(denominators);
    const auto count = static_cast<double>(logs.size());
    const double mean = logs.sum() / count;
    const double variance = ((logs - mean) * (logs - mean)).sum() / (count - 1);
    const double t = quantile(boost::math::students_t(count - 1), (1 + confidence) / 2);
    const double margin = t * std::sqrt(variance / count);
    return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin)};
}

} // namespace ferry
