#include "strace/progress_bar.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <string>

namespace ferry::strace {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds first_delay{500};
constexpr std::chrono::milliseconds interval{100};
constexpr int width = 30;
constexpr uint64_t megabyte = 1'000'000;

} // namespace

ProgressBar::ProgressBar(uint64_t total_bytes)
    : on_terminal(isatty(STDERR_FILENO) != 0), total(total_bytes),
      next_drawing(Clock::now() + first_delay) {}

ProgressBar::~ProgressBar() {
    if (drawn)
        std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::advance(uint64_t bytes) {
    done += bytes;
    if (!on_terminal || Clock::now() < next_drawing)
        return;
    next_drawing = Clock::now() + interval;
    drawn = true;
    if (total == 0 || done > total) {
        std::fprintf(stderr, "\rReading: %" PRIu64 " MB\x1b[K", done / megabyte);
        return;
    }
    const std::string filled(done * width / total, '#');
    std::fprintf(stderr, "\rReading [%-*s] %" PRIu64 " of %" PRIu64 " MB", width, filled.c_str(),
                 done / megabyte, total / megabyte);
}

} // namespace ferry::strace
