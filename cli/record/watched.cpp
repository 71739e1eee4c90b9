#include "record/watched.h"

#include "base/failure.h"
#include "base/output.h"
#include "base/processes.h"
#include "base/strings.h"
#include "control/settings.h"
#include "job/interruption.h"
#include "record/stop.h"
#include "run/launch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace ferry {

using namespace std::chrono_literals;

Watched::Watched(const Command &command, const std::string &recording_path)
    : name(command.front()) {
    sigfillset(&awaited);
    sigset_t inherited{};
    sigprocmask(SIG_BLOCK, &awaited, &inherited);
    const auto on_child = std::signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1); // a server may daemonise
    // The command is held back until there is a witness to the signals that it gets.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw system_failure("cannot start a process");
    const Descriptor gate(ends[0]);
    const Descriptor bolt(ends[1]);
    child = fork();
    if (child < 0)
        throw system_failure("cannot start a process");
    if (child > 0) {
        witness.emplace();
        write_all(bolt.get(), "!");
        return;
    }
    close(bolt.get());
    if (char go = 0; read(gate.get(), &go, 1) != 1)
        _exit(EXIT_FAILURE);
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
        const pid_t pid = waitpid(-1, &ended, WNOHANG);
        if (pid <= 0)
            return pid == 0;
        if (pid == child && !status) {
            status = ended;
            witness.reset();
            ended_at = std::chrono::steady_clock::now();
        }
    }
}

// Such a signal is meant for the command's parent, or is this process's own affair.
bool Watched::comes_from_within(const siginfo_t &sent) const {
    if (sent.si_code != SI_USER && sent.si_code != SI_QUEUE && sent.si_code != SI_TKILL)
        return false;
    if (sent.si_pid == child || sent.si_pid == waker || sent.si_pid == getpid())
        return true;
    const std::vector<pid_t> ancestors = ancestors_of(sent.si_pid, all_processes());
    return std::ranges::find(ancestors, getpid()) != ancestors.end();
}

void Watched::pass_on(const siginfo_t &sent) const {
    if (!witness || (witness->went_to_group(sent.si_signo) && getpgid(child) == getpgrp()) ||
        comes_from_within(sent))
        return;
    if (sent.si_code == SI_QUEUE)
        sigqueue(child, sent.si_signo, sent.si_value);
    else
        kill(child, sent.si_signo);
}

void Watched::follow_stop() {
    // What is yet to be passed on may end the stop.
    sigset_t pending{};
    if (status || sigpending(&pending) != 0 || sigismember(&pending, SIGCONT))
        return;
    siginfo_t stop{};
    if (waitid(P_PID, child, &stop, WSTOPPED | WNOHANG) == 0 && stop.si_pid)
        waker = stop_along_with(child, stop.si_status);
}

bool Watched::wait(std::chrono::milliseconds limit) {
    siginfo_t sent{};
    const int signal = wait_for_signal(awaited, limit, &sent);
    if (signal > 0 && signal != SIGCHLD) {
        pass_on(sent);
        // A server takes SIGHUP for a reload.
        if (signal == SIGINT || signal == SIGQUIT || signal == SIGTERM ||
            (signal == SIGHUP && status))
            interrupted = interruption_is_new = true;
    }
    if (!reap())
        return false;
    follow_stop();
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

void end_likewise(int status) {
    if (WIFSIGNALED(status)) {
        const sigset_t fatal = signal_set({WTERMSIG(status)});
        prctl(PR_SET_DUMPABLE, 0); // the core that matters is the command's
        std::signal(WTERMSIG(status), SIG_DFL);
        std::raise(WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    }
    std::exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

} // namespace ferry
