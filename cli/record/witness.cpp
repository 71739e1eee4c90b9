#include "record/witness.h"

#include "base/processes.h"
#include "base/strings.h"
#include "job/interruption.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace ferry {
namespace {

bool take_pending(int signal, siginfo_t *sender = nullptr) {
    return wait_for_signal(signal_set({signal}), {}, sender) == signal;
}

// A signal to every process with the profiler's name would pass for one to the group.
void change_name() {
    constexpr std::string_view name = "signal-witness";
    prctl(PR_SET_NAME, std::string(name).c_str());
    if (const size_t room = read_file("/proc/self/cmdline").size()) {
        std::memset(program_invocation_name, 0, room);
        name.copy(program_invocation_name, room - 1);
    }
}

[[noreturn]] void answer(int line) {
    change_name();
    for (const int descriptor : numbered_entries("/proc/self/fd"))
        if (descriptor != line)
            close(descriptor);
    for (int signal = 0; read(line, &signal, sizeof signal) == sizeof signal;) {
        siginfo_t sender{};
        const bool seen = take_pending(signal, &sender) && sender.si_pid != getppid();
        send(line, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

} // namespace

// If this fails, every signal counts as sent to this process alone.
Witness::Witness() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return;
    line = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    pid = static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0)); // a fork with no exit signal
    if (pid == 0) {
        close(line.get());
        answer(far_end.get());
    }
}

Witness::~Witness() {
    if (pid > 0 && kill(pid, SIGKILL) == 0)
        waitpid(pid, nullptr, __WALL);
}

bool Witness::take(int signal) const {
    if (send(line.get(), &signal, sizeof signal, MSG_NOSIGNAL) < 0)
        return false;
    // The whole group may have been stopped, and only this process continued.
    for (pollfd reply{line.get(), POLLIN, 0}; poll(&reply, 1, 10) == 0;) {
        siginfo_t stop{};
        if (waitid(P_PID, pid, &stop, WSTOPPED | WNOHANG | __WALL) == 0 && stop.si_pid)
            kill(pid, SIGCONT);
    }
    bool seen = false;
    return read(line.get(), &seen, sizeof seen) > 0 && seen;
}

// Linux signals a group's newest member first, so the witness has the signal by now.
bool Witness::went_to_group(int signal) const {
    if (!take(signal))
        return false;
    // A repeat that has merged with the first one there must do so here too.
    while (signal < SIGRTMIN && take_pending(signal) && take(signal))
        continue;
    return true;
}

} // namespace ferry
