#include "fuse/fuse.h"
#include "process/process.h"
#include "threads/calls/carried.h"
#include "threads/waiting.h"

long carried_sleep(const struct call *call) {
    bool plain = call->number == SYS_nanosleep;
    clockid_t clock = plain ? CLOCK_MONOTONIC : (clockid_t)call->arg[0];
    bool absolute = !plain && (call->arg[1] & TIMER_ABSTIME);
    int argument = plain ? 0 : 2; /* the request, and then where to say what is left */
    long time = timespec_fetch(call->arg[argument]);
    if (time == BAD_TIME || time == FOREVER ||
        (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
        return NOT_CARRIED;

    COUNT(sleeps_carried);
    long deadline = absolute ? time : deadline_after(time);
    while (own_carrier)
        if (!block_by_clock(absolute ? clock : CLOCK_MONOTONIC, deadline))
            return 0;
    if (absolute)
        return as_interrupted(fuse_call(call), false);
    struct call rest = *call;
    struct timespec left = timespec_of(time_until(deadline));
    rest.arg[argument] = (long)&left;
    long result = fuse_call(&rest);
    if (result == CALL_RESTART && call->arg[argument + 1] && !PUT(call->arg[argument + 1], left))
        return -EFAULT;
    return as_interrupted(result, false);
}
