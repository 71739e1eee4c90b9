// The command that is being recorded, and the processes that it leaves behind.
#pragma once

#include "base/programs.h"
#include "record/witness.h"

#include <chrono>
#include <csignal>
#include <optional>

namespace ferry {

class Watched {
  public:
    // From now on this process takes signals only in `wait`.
    Watched(const Command &command, const std::string &recording_path);

    // Passes on signals, and stops while the command is stopped.
    // False once there is nothing more to wait for.
    bool wait(std::chrono::milliseconds limit);

    // Whether a signal has asked for the end, since the last call.
    bool take_interruption();

    // "exited with status 0", or empty while the command runs.
    [[nodiscard]] std::string ending() const;

    [[nodiscard]] int wait_status() const {
        return status.value_or(0);
    }

  private:
    bool reap();
    [[nodiscard]] bool comes_from_within(const siginfo_t &sent) const;
    void pass_on(const siginfo_t &sent) const;
    void follow_stop();

    std::string name;
    sigset_t awaited{};
    pid_t child = 0;
    pid_t waker = -1;
    std::optional<Witness> witness; // while the command runs
    std::optional<int> status;
    std::chrono::steady_clock::time_point ended_at;
    bool interrupted = false;
    bool interruption_is_new = false;
    bool told_of_orphans = false;
};

// Ends this process with that wait status.
[[noreturn]] void end_likewise(int status);

} // namespace ferry
