#include "compare/cpu.h"

#include <ctime>

namespace ferry {
namespace {

// Exact, unlike the ticks in /proc, and it covers threads that have ended.
std::chrono::nanoseconds own_cpu(pid_t pid) {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return {};
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::nanoseconds sum_cpu(const Processes &processes) {
    std::chrono::nanoseconds sum{};
    for (const Process &process : processes) {
        sum += process.reaped_cpu;
        const bool is_keeper = &process == &processes.front();
        if (!is_keeper)
            sum += own_cpu(process.pid);
    }
    return sum;
}

} // namespace

std::chrono::duration<double> cpu_time(const Job &job) {
    // A worker's time moves to its parent when it is waited for, so the sum is only right if the
    // processes stood still around it.
    constexpr int most_attempts = 20;
    Processes before = job.processes();
    for (int attempt = 1;; attempt++) {
        const auto sum = sum_cpu(before);
        Processes after = job.processes();
        if (after == before || attempt == most_attempts)
            return sum;
        before = std::move(after);
    }
}

} // namespace ferry
