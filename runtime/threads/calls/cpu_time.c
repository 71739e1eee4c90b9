#include "threads/calls/cpu_time.h"

#include "base/lock.h"
#include "process/process.h"
#include "threads/calls/carried.h"
#include "threads/carrier.h"
#include "threads/clock.h"

#include <sys/resource.h>
#include <sys/times.h>

/* A negative clock holds the complement of an id, above these bits. */
#define KIND_BITS 3
#define OF_THREAD 4
#define EXACT 2

clockid_t cpu_clock_of(int id) {
    return (clockid_t)(~(unsigned)id << KIND_BITS | OF_THREAD | EXACT);
}

static bool is_thread_clock(clockid_t clock) {
    return clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && (clock & OF_THREAD));
}

/* 0 for the caller. */
static int owner_of(clockid_t clock) {
    return clock < 0 ? ~(clock >> KIND_BITS) : 0;
}

static long carried_time(clockid_t clock) {
    if (!is_thread_clock(clock))
        return 0;
    int id = owner_of(clock);
    const struct thread *thread = id ? thread_with_id(id) : own_thread;
    return thread ? LOAD(thread->carried_ns) : 0;
}

/* The kernel has just written the result. A struct rusage starts with the user time. */
static void correct(const struct call *call) {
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

static struct lock lock;
static uint32_t generation = 1;
static struct {
    uint32_t generation;
    long tick;
    long result;
    struct tms times;
} last;

/* The result changes only with the scheduler's tick, and so does what the kernel knows of threads
 * that are running on other cores. So an answer stays one that it could give until the next. */
long cpu_time_times(const struct call *call) {
    lock_take(&lock);
    uint32_t now = LOAD(generation);
    long tick = clock_read(CLOCK_MONOTONIC_COARSE);
    if (last.tick == tick && last.generation == now) {
        COUNT(times_saved);
    } else {
        last.generation = now;
        last.tick = tick;
        last.result = SYS(times, &last.times);
    }
    long result = !call->arg[0] || PUT(call->arg[0], last.times) ? last.result : -EFAULT;
    lock_release(&lock);
    return result;
}

void cpu_time_note(const struct call *call, long result) {
    __atomic_add_fetch(&generation, 1, __ATOMIC_RELEASE);
    if (result == 0 && (call->number == SYS_clock_gettime || call->number == SYS_getrusage))
        correct(call);
}

void cpu_time_forked(void) {
    lock = (struct lock){0};
    generation++;
}

long cpu_time_clock(const struct call *call) {
    clockid_t clock = (clockid_t)call->arg[0];
    struct call named = *call;
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        named.arg[0] = cpu_clock_of(own_thread->id);
    else if (is_thread_clock(clock) && !owner_of(clock))
        return NOT_CARRIED;
    long result = call_now(&named);
    carrier_charge(clock_now());
    cpu_time_note(call, result);
    return result;
}
