// Shows on a terminal how far a long read has come, and erases itself.
#pragma once

#include <chrono>
#include <cstdint>

namespace ferry::strace {

class ProgressBar {
  public:
    // The total is 0 if unknown.
    explicit ProgressBar(uint64_t total_bytes);
    ProgressBar(const ProgressBar &) = delete;
    ProgressBar &operator=(const ProgressBar &) = delete;
    ~ProgressBar();

    void advance(uint64_t bytes);

  private:
    bool on_terminal;
    bool drawn = false;
    uint64_t total;
    uint64_t done = 0;
    std::chrono::steady_clock::time_point next_drawing;
};

} // namespace ferry::strace
