#include "job/keeper.h"

#include "base/failure.h"
#include "base/processes.h"
#include "job/interruption.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <set>

namespace ferry {
namespace {

using namespace std::chrono_literals;

pid_t start_command(const JobSpec &spec) {
    const pid_t pid = fork();
    if (pid < 0)
        throw system_failure("cannot start a process");
    if (pid > 0)
        return pid;
    setpgid(0, 0); // some servers signal their whole group
    std::signal(SIGTERM, SIG_DFL);
    const sigset_t none = signal_set({});
    sigprocmask(SIG_SETMASK, &none, nullptr);
    spec.exec();
    _exit(0);
}

class Children {
  public:
    explicit Children(pid_t first_child) : first(first_child) {}

    // Waits for those that have ended, and tells whether any are left.
    bool reap() {
        int wait_status = 0;
        pid_t pid = 0;
        while ((pid = waitpid(-1, &wait_status, WNOHANG | __WALL)) > 0)
            if (pid == first && !first_status)
                first_status = shell_status(wait_status);
        return pid == 0;
    }

    // Signals each descendant once, new ones too, until none is left or the time is up.
    void stop(int signal, std::chrono::duration<double> limit) {
        const auto deadline = std::chrono::steady_clock::now() + limit;
        std::set<pid_t> signalled{getpid()};
        while (reap() && std::chrono::steady_clock::now() < deadline) {
            for (const Process &process : tree_of(getpid()))
                if (signalled.insert(process.pid).second)
                    kill(process.pid, signal);
            wait_for_signal(signal_set({SIGCHLD}), 100ms);
        }
    }

    [[nodiscard]] std::optional<int> status() const {
        return first_status;
    }

  private:
    pid_t first;
    std::optional<int> first_status;
};

int keep(const JobSpec &spec, pid_t parent, int output) {
    const sigset_t signals = signal_set({SIGCHLD, SIGTERM});
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    setsid(); // Ctrl-C is for `ferry`, which stops things in order
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        return 0;
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (!std::freopen("/dev/null", "r", stdin))
        throw system_failure("cannot open /dev/null");

    Children children(start_command(spec));
    while (sigwaitinfo(&signals, nullptr) != SIGTERM && children.reap())
        if (children.status() && (children.status() != 0 || !spec.may_daemonise))
            break;
    children.stop(SIGTERM, spec.time_to_stop);
    children.stop(SIGKILL, 10s);
    return children.status().value_or(static_cast<int>(Status::failed));
}

} // namespace

void become_keeper(const JobSpec &spec, pid_t parent, int output) {
    // Nothing may unwind into the copy of the parent's stack, here or in the command's process.
    try {
        _exit(keep(spec, parent, output));
    } catch (const std::exception &error) {
        _exit(report(error));
    }
}

int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

} // namespace ferry
