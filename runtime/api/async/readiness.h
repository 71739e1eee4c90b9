/*
 * Tells a thread which of its waiting calls are worth another try. Through io_uring that is a read
 * of memory while there are none; where that is refused, or a seccomp filter is in force, it is a
 * poll. The ring does nothing but watch, so it has no power that the thread lacks.
 */
#pragma once

#include "base/sys.h"

#include <ferry/async.h>
#include <liburing.h>
#include <poll.h>

#define ONLY_A_PAUSE (-1) /* in place of a descriptor: it is reported in about a millisecond */

/* All zeroes is empty. */
struct readiness {
    unsigned count;
    enum { RING_UNTRIED, RING_OPEN, RING_UNAVAILABLE } ring_state;
    uint64_t next_poll; /* in cycles */
    uint64_t pause_end; /* the same, for polls. 0 if no entry pauses */
    uint64_t last_poll_took;
    struct io_uring ring;
    struct pollfd watched[FERRY_PAGE_ENTRIES];
    uint8_t entry_at[FERRY_PAGE_ENTRIES];
    uint8_t place_of[FERRY_PAGE_ENTRIES];
};

/* Until it is reported once. A later readiness_arm puts it in force. */
void readiness_watch(struct readiness *readiness, uint8_t entry, int fd, short events);
void readiness_arm(struct readiness *readiness);

/* Whether readiness_collect is worth its cost. */
static inline bool readiness_is_due(const struct readiness *readiness) {
    if (!readiness->count)
        return false;
    if (readiness->ring_state != RING_OPEN)
        return (int64_t)(arch_cycles() - readiness->next_poll) >= 0;
    return (LOAD(*readiness->ring.sq.kflags) & IORING_SQ_TASKRUN) ||
           io_uring_cq_ready(&readiness->ring);
}

/* Waits up to `patience` nanoseconds for any, and returns how many entries it has listed. */
unsigned readiness_collect(struct readiness *readiness, long patience, uint8_t *entries);

/* Forgets all. A forked child's ring is its parent's, and is only unmapped. */
void readiness_close(struct readiness *readiness, bool is_inherited);
