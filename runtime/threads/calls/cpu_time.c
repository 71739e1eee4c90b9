#include "threads/calls/cpu_time.h"

#include "calls/timeouts.h"
#include "threads/thread.h"

#include <sys/resource.h>

/* A negative clock holds the complement of an id, above these bits. */
#define KIND_BITS 3
#define OF_THREAD 4

static bool is_thread_clock(clockid_t clock) {
    return clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && (clock & OF_THREAD));
}

static long carried_time(clockid_t clock) {
    if (!is_thread_clock(clock))
        return 0;
    int id = clock < 0 ? ~(clock >> KIND_BITS) : 0;
    const struct thread *thread = id ? thread_with_id(id) : own_thread;
    return thread ? LOAD(thread->carried_ns) : 0;
}

/* The kernel has just written the result. A struct rusage starts with the user time. */
void cpu_time_correct(const struct call *call) {
    bool usage = call->number == SYS_getrusage;
    int first = (int)call->arg[0];
    long more =
        usage && first != RUSAGE_THREAD ? 0 : carried_time(usage ? CLOCK_THREAD_CPUTIME_ID : first);
    if (!more)
        return;
    struct timespec *time = (struct timespec *)call->arg[1];
    long unit = usage ? 1000 : 1;
    *time = timespec_of(time->tv_sec * SECOND + time->tv_nsec * unit + more);
    time->tv_nsec /= unit;
}

bool cpu_time_is_watched(const struct call *call) {
    return call->number == SYS_perf_event_open ||
           ((call->number == SYS_timer_create || call->number == SYS_clock_nanosleep) &&
            is_thread_clock((clockid_t)call->arg[0]));
}
