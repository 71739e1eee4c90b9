/* The time, without entering the kernel. Carriers read it at every switch. */
#pragma once

#include "calls/timeouts.h"

/* Also brings the program's reads of CPU clocks through the gate. False if either cannot be. */
bool clock_start(void);

long clock_read(clockid_t clock);

static inline long clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline long deadline_after(long timeout) {
    return timeout == FOREVER ? FOREVER : clock_now() + timeout;
}

static inline long time_until(long deadline) {
    if (deadline == FOREVER)
        return FOREVER;
    long left = deadline - clock_now();
    return LARGER(left, 0);
}
