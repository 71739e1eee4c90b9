#include "calls/timeouts.h"

#define MICROSECOND 1000L

static int argument_of(const struct call *wait) {
    return call_is_poll(wait) ? 2 : call_is_select(wait) ? 4 : 3;
}

/* A struct timeval is laid out as a struct timespec. */
static long unit_of(const struct call *wait) {
    return wait->number == SYS_select ? MICROSECOND : 1;
}

bool timeout_is_milliseconds(const struct call *wait) {
    return wait->number == SYS_poll || wait->number == SYS_epoll_wait ||
           wait->number == SYS_epoll_pwait;
}

static long fetch(long address, long unit) {
    struct timespec time = {0};
    if (!address)
        return FOREVER;
    if (!FETCH(time, address) || time.tv_sec < 0 || time.tv_nsec < 0 ||
        time.tv_nsec >= SECOND / unit)
        return BAD_TIME;
    return time.tv_sec > UINT32_MAX ? FOREVER : time.tv_sec * SECOND + time.tv_nsec * unit;
}

long timespec_fetch(long address) {
    return fetch(address, 1);
}

long timeout_of(const struct call *wait) {
    long argument = wait->arg[argument_of(wait)];
    if (!timeout_is_milliseconds(wait))
        return fetch(argument, unit_of(wait));
    return (int)argument < 0 ? FOREVER : (int)argument * MILLISECOND;
}

void timeout_set(struct call *wait, long timeout, struct timespec *space) {
    long *argument = &wait->arg[argument_of(wait)];
    if (timeout_is_milliseconds(wait)) {
        *argument = timeout == FOREVER ? -1 : (timeout + MILLISECOND - 1) / MILLISECOND;
    } else if (timeout == FOREVER) {
        *argument = 0;
    } else {
        *space = timespec_of(timeout + unit_of(wait) - 1);
        space->tv_nsec /= unit_of(wait);
        *argument = (long)space;
    }
}

void timeout_report(const struct call *wait, long left) {
    if (left == FOREVER || (!call_is_select(wait) && wait->number != SYS_ppoll))
        return;
    struct timespec time = timespec_of(left);
    time.tv_nsec /= unit_of(wait);
    PUT(wait->arg[argument_of(wait)], time);
}
