/* Blocking on a carrier, and finishing at home what was begun there. */
#pragma once

#include "process/descriptors.h"
#include "threads/clock.h"

#include <poll.h>

/* carrier_block, for a deadline on the monotonic or the real-time clock. */
bool block_by_clock(clockid_t clock, long deadline);

/* The result of a call at home that goes on with a wait. A signal that came before it has still
 * interrupted the program's call. `restarts`: SA_RESTART applies to that. */
static inline long as_interrupted(long result, bool restarts) {
    return result == CALL_RESTART && parking.signal && !(restarts && parking.restarts) ? -EINTR
                                                                                       : result;
}

struct wait {
    const struct pollfd *watched;
    unsigned count;
    long deadline;
    uint64_t news;   /* waiting_news from before the last attempt */
    bool keeps_file; /* one descriptor, whose file the kernel would keep across a close */

    /* With `keeps_file`: no one call could finish it, so the attempts go on at home. */
    bool goes_on_at_home;

    size_t progress; /* bytes that the attempts have moved */

    /* Makes the call without blocking. Gives NOT_YET if it would, or NOW_AT_HOME to give up. */
    long (*attempt)(struct wait *wait);
    const struct call *call;
};

/* Results of the wait, that no call has. */
#define NOT_YET (-513)     /* the deadline has passed */
#define NOW_AT_HOME (-514) /* the rest must be done there, or a signal is parked */

/* Changes when any of the descriptors has news. */
uint64_t waiting_news(const struct wait *wait);

/* Attempts the call whenever that may be worth while. */
long waiting_run(struct wait *wait);

/* In an attempt, or after the wait: makes a call whose first argument is the one descriptor, on the
 * same file even if that has been closed. */
long waiting_pass(const struct call *call);

/* The number that leads to that file. */
int waiting_file(int fd);

/* After the last of those. */
void waiting_end(void);

/* Around a call that closes the descriptor. It may go home. */
void waiting_before_close(int fd);
void waiting_after_close(int fd);
