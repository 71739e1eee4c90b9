#include "record/watched.h"

#include "base/failure.h"
#include "base/strings.h"
#include "control/settings.h"
#include "job/interruption.h"
#include "run/launch.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstring>
#include <utility>

namespace ferry {

using namespace std::chrono_literals;

Watched::Watched(const Command &command, const std::string &recording_path)
    : name(command.front()), awaited(signal_set({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1,
                                                 SIGUSR2, SIGWINCH, SIGPIPE})) {
    sigset_t inherited{};
    sigprocmask(SIG_BLOCK, &awaited, &inherited);
    const auto on_child = std::signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1); // a server may daemonise
    child = fork();
    if (child < 0)
        throw system_failure("cannot start a process");
    if (child > 0)
        return;
    try {
        std::signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &inherited, nullptr);
        setenv(setting_variables[SETTING_recording], recording_path.c_str(), 1);
        exec_with_ferry(command);
    } catch (const std::exception &error) {
        _exit(report(error));
    }
}

// False if no process is left.
bool Watched::reap() {
    for (;;) {
        int ended = 0;
        const pid_t pid = waitpid(-1, &ended, WNOHANG | __WALL);
        if (pid <= 0)
            return pid == 0;
        if (pid == child && !status) {
            status = ended;
            ended_at = std::chrono::steady_clock::now();
        }
    }
}

bool Watched::wait(std::chrono::milliseconds limit) {
    siginfo_t sender{};
    const int signal = wait_for_signal(awaited, limit, &sender);
    if (signal > 0 && signal != SIGCHLD && signal != SIGPIPE) {
        // A terminal signals the whole group itself, but hangs up only on the session's leader.
        const bool from_terminal = sender.si_code == SI_KERNEL && signal != SIGHUP;
        if (!status && !(from_terminal && getpgid(child) == getpgrp()))
            kill(child, signal);
        // A server takes SIGHUP for a reload.
        if (signal == SIGINT || signal == SIGQUIT || signal == SIGTERM ||
            (signal == SIGHUP && status))
            interrupted = interruption_is_new = true;
    }
    if (!reap())
        return false;
    if (!status || std::chrono::steady_clock::now() - ended_at < 500ms)
        return true;
    if (interrupted || WIFSIGNALED(*status))
        return false;
    if (!std::exchange(told_of_orphans, true))
        complain(printable(name) + " has left processes running; recording goes on until they end, "
                                   "or until Ctrl-C");
    return true;
}

bool Watched::take_interruption() {
    return std::exchange(interruption_is_new, false);
}

std::string Watched::ending() const {
    if (!status)
        return {};
    if (WIFEXITED(*status))
        return fmt::format("exited with status {}", WEXITSTATUS(*status));
    const char *abbreviation = sigabbrev_np(WTERMSIG(*status));
    return abbreviation ? fmt::format("killed by SIG{}", abbreviation)
                        : fmt::format("killed by signal {}", WTERMSIG(*status));
}

void Watched::end_likewise() const {
    const int ended = status.value_or(0);
    if (WIFSIGNALED(ended)) {
        const sigset_t fatal = signal_set({WTERMSIG(ended)});
        prctl(PR_SET_DUMPABLE, 0); // the core that matters is the command's
        std::signal(WTERMSIG(ended), SIG_DFL);
        std::raise(WTERMSIG(ended));
        sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    }
    std::exit(WIFSIGNALED(ended) ? 128 + WTERMSIG(ended) : WEXITSTATUS(ended));
}

} // namespace ferry
