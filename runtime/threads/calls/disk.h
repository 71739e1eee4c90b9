/* Calls that may wait for a disk are timed, kind by kind, and go home while their kind is slow. */
#pragma once

#include "calls/calls.h"
#include "threads/clock.h"

/* A trip home costs less than a wait of this length costs the other threads. */
#define SLOW_NS (40 * 1000)

extern int disk_usual_ns[CALL_LIMIT];

static inline bool disk_is_slow(long number) {
    return LOAD(disk_usual_ns[number]) > SLOW_NS;
}

/* Around such a call of a borrowed thread, even if it has gone home for it. */
long disk_before(long number);
void disk_after(long number, long start);
