#include "worker.h"

#include "examples/work.h"

#include <err.h>
#include <immintrin.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Relaxed, here and in the stores: a grant publishes no data, since the rings order their own. */
static bool is_granted(const struct channel *channel) {
    return atomic_load_explicit(&channel->granted, memory_order_relaxed);
}

static _Noreturn void serve(struct channel *channel, long work_rounds) {
    for (uint64_t next = 0;;) {
        if (!is_granted(channel)) {
            /* The kernel sleeps only if the word is still 0, so no grant is missed. */
            syscall(SYS_futex, &channel->granted, FUTEX_WAIT, 0, NULL);
        } else if (ring_has(&channel->requests, next)) {
            uint64_t answer = work(ring_value(&channel->requests, next), work_rounds);
            ring_put(&channel->replies, next++, answer);
        } else {
            _mm_pause();
        }
    }
}

struct worker worker_start(long work_rounds) {
    struct channel *channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (channel == MAP_FAILED)
        err(1, "cannot map the rings");
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, the worker could not be waited for */
    pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        err(1, "cannot start the worker");
    if (pid == 0) {
        /* The parent may have ended before the signal was asked for. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(1);
        serve(channel, work_rounds);
    }
    return (struct worker){channel, pid};
}

void worker_make_realtime(const struct worker *worker) {
    if (sched_setscheduler(worker->pid, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}))
        err(1, "--realtime needs CAP_SYS_NICE, or an RLIMIT_RTPRIO of 1 or more");
}

bool worker_has_core(const struct worker *worker) {
    return is_granted(worker->channel);
}

void worker_grant_core(struct worker *worker) {
    atomic_store_explicit(&worker->channel->granted, 1, memory_order_relaxed);
    /* The kernel puts a full barrier between that store and its look for sleepers. */
    syscall(SYS_futex, &worker->channel->granted, FUTEX_WAKE, 1);
}

void worker_take_core_back(struct worker *worker) {
    atomic_store_explicit(&worker->channel->granted, 0, memory_order_relaxed);
}

void worker_exit_if_dead(const struct worker *worker) {
    int status;
    if (waitpid(worker->pid, &status, WNOHANG) == worker->pid)
        errx(1, "the worker died: %s",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it could not start");
}

struct rusage worker_stop(struct worker *worker) {
    struct rusage usage;
    if (kill(worker->pid, SIGKILL) != 0 || wait4(worker->pid, NULL, 0, &usage) < 0)
        err(1, "cannot stop the worker");
    munmap(worker->channel, sizeof *worker->channel);
    return usage;
}
