#include "report/quantities.h"

#include "report/graph.h"

#include <fmt/format.h>

namespace ferry {
namespace {

std::string scaled(double amount, double step, const std::vector<const char *> &units) {
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < units.size(); unit++)
        amount /= step;
    if (amount >= 1e6)
        return fmt::format("{:.0e} {}", amount, units[unit]);
    const int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f} {}", amount, decimals, units[unit]);
}

} // namespace

std::string count_text(uint64_t count) {
    return fmt::to_string(fmt::group_digits(count));
}

std::string count_text(uint64_t count, const char *noun) {
    return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string large_count_text(double count) {
    return scaled(count, 1000, {"", "k", "M", "G", "T", "P", "E"});
}

std::string percent_text(double part, double whole) {
    const double percent = 100 * share(part, whole);
    const bool would_mislead = (percent > 0 && percent < 1) || (percent > 99 && percent < 100);
    return fmt::format("{:.{}f}%", percent, would_mislead ? 1 : 0);
}

std::string time_text(double ns) {
    return scaled(ns, 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(double bytes) {
    return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

} // namespace ferry
