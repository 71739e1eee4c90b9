// The time that a log covers.
#pragma once

#include "strace/line.h"

namespace ferry::strace {

class Span {
  public:
    void add(const Leader &leader) {
        delays_ns += leader.delay_ns.value_or(0);
        if (!leader.time_ns)
            return;
        if (*leader.time_ns + days_ns + day_ns / 2 < last_ns)
            days_ns += day_ns; // midnight has passed
        include(*leader.time_ns + days_ns, *leader.time_ns + days_ns);
    }

    // Of a log that was written at the same time.
    void add(const Span &other) {
        delays_ns = std::max(delays_ns, other.delays_ns);
        include(other.first_ns, other.last_ns);
    }

    [[nodiscard]] double seconds() const {
        return static_cast<double>(last_ns > first_ns ? last_ns - first_ns : delays_ns) /
               ns_per_second;
    }

  private:
    static constexpr uint64_t day_ns = 86'400 * ns_per_second;

    void include(uint64_t from_ns, uint64_t to_ns) {
        first_ns = std::min(first_ns, from_ns);
        last_ns = std::max(last_ns, to_ns);
    }

    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    uint64_t days_ns = 0;
    uint64_t delays_ns = 0;
};

} // namespace ferry::strace
