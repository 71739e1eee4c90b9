/* The time-outs of poll, select, epoll and their variants, in nanoseconds. */
#pragma once

#include "base/call.h"

#include <limits.h>
#include <time.h>

#define FOREVER LONG_MAX
#define BAD_TIME (-1L) /* unreadable or out of range, so the kernel must judge it */

static inline bool call_is_poll(const struct call *call) {
    return call->number == SYS_poll || call->number == SYS_ppoll;
}

static inline bool call_is_select(const struct call *call) {
    return call->number == SYS_select || call->number == SYS_pselect6;
}

/* The program's struct timespec. No pointer, and anything beyond a lifetime, is FOREVER. */
long timespec_fetch(long address);

static inline struct timespec timespec_of(long duration) {
    return (struct timespec){duration / SECOND, duration % SECOND};
}

long timeout_of(const struct call *wait);

/* Whether it is an argument of its own, and not behind a pointer. */
bool timeout_is_milliseconds(const struct call *wait);

/* Changes a copy of the call, which may then point to `space`. */
void timeout_set(struct call *wait, long timeout, struct timespec *space);

/* Tells the program what is left of it, if the kernel would. */
void timeout_report(const struct call *wait, long left);
