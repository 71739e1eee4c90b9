#include "record/stop.h"

#include "base/processes.h"
#include "job/interruption.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

namespace ferry {
namespace {

using namespace std::chrono_literals;

// A stopped process cannot notice that its child was continued or killed.
[[noreturn]] void wake_when_running(pid_t child, pid_t sleeper) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == sleeper) {
        std::this_thread::sleep_for(100ms);
        if (const auto process = read_process(child); !process || !process->stopped)
            kill(sleeper, SIGCONT);
    }
    _exit(0);
}

} // namespace

pid_t stop_along_with(pid_t child, int signal) {
    const pid_t self = getpid();
    const pid_t waker = fork();
    if (waker == 0)
        wake_when_running(child, self);
    const sigset_t stop = signal_set({signal});
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    sigprocmask(SIG_UNBLOCK, &stop, nullptr);
    sigprocmask(SIG_BLOCK, &stop, nullptr);
    if (waker > 0 && kill(waker, SIGKILL) == 0)
        waitpid(waker, nullptr, 0);
    return waker;
}

} // namespace ferry
