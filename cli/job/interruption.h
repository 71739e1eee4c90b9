// Ctrl-C as an exception, so that destructors stop what was started.
#pragma once

#include <chrono>
#include <csignal>
#include <initializer_list>

namespace ferry {

struct Interrupted {
    int signal;
};

sigset_t signal_set(std::initializer_list<int> signals);

// The signal, or -1 if none came in time. The set must be blocked.
int wait_for_signal(const sigset_t &signals, std::chrono::milliseconds limit,
                    siginfo_t *sender = nullptr);

// From now on, the signals that would end this process wait for `doze`.
void defer_interruptions();
void resume_interruptions();

// Sleeps until a child ends or the time is up. Throws Interrupted.
void doze(std::chrono::milliseconds limit);

} // namespace ferry
