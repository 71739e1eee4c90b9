#include "compare/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace ferry {

Progress::Progress(int total_runs) : on_terminal(isatty(STDERR_FILENO) != 0), runs(total_runs) {}

Progress::~Progress() {
    erase_line();
}

void Progress::begin_run(bool with_ferry) {
    run++;
    label = fmt::format("[{:>{}}/{}] {:<6}", run, std::to_string(runs).size(), runs,
                        with_ferry ? "Ferry" : "native");
}

void Progress::show(const std::string &activity) const {
    erase_line();
    if (on_terminal)
        fmt::print(stderr, "{}  {}", label, activity);
}

void Progress::end_run(const std::string &outcome) const {
    erase_line();
    fmt::print(stderr, "{}  {}\n", label, outcome);
}

void Progress::erase_line() const {
    if (on_terminal)
        std::fputs("\r\x1b[K", stderr);
}

} // namespace ferry
