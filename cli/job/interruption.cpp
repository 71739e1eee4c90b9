#include "job/interruption.h"

namespace ferry {
namespace {

sigset_t awaited_signals() {
    sigset_t signals = signal_set({SIGCHLD});
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        struct sigaction action{};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler != SIG_IGN) // as under nohup
            sigaddset(&signals, signal);
    }
    return signals;
}

} // namespace

sigset_t signal_set(std::initializer_list<int> signals) {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : signals)
        sigaddset(&set, signal);
    return set;
}

int wait_for_signal(const sigset_t &signals, std::chrono::milliseconds limit, siginfo_t *sender) {
    const timespec time{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
    return sigtimedwait(&signals, sender, &time);
}

void defer_interruptions() {
    std::signal(SIGCHLD, SIG_DFL); // if it came ignored, exit statuses would be lost
    const sigset_t signals = awaited_signals();
    sigprocmask(SIG_BLOCK, &signals, nullptr);
}

void resume_interruptions() {
    const sigset_t signals = awaited_signals();
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

void doze(std::chrono::milliseconds limit) {
    const int signal = wait_for_signal(awaited_signals(), limit);
    if (signal > 0 && signal != SIGCHLD) {
        resume_interruptions(); // a second Ctrl-C need not wait for the clean-up
        throw Interrupted{signal};
    }
}

} // namespace ferry
