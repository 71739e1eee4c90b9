/* An io_uring with a hidden descriptor. */
#pragma once

#include "base/call.h"

#include <liburing.h>

/* liburing's compiled functions may use vector registers, so only its inline ones run without
 * call_library. */
struct ring {
    struct io_uring queues;
    unsigned entries;
    unsigned flags;
    int error;
    int pid; /* of the process that uses it */
};

/* Returns 0 or a negative errno. */
int ring_open(struct ring **opened, unsigned entries, unsigned flags);

/* Safe in a forked child: it touches nothing that is shared with the parent. */
void ring_close(struct ring *ring);

/* The entry at `index` of the next submission. */
struct io_uring_sqe *ring_entry(struct ring *ring, unsigned index);

/* Returns how many the kernel has taken. The rest are withdrawn. */
unsigned ring_submit(struct ring *ring, unsigned count);

/* False if no completion is there. */
bool ring_reap(struct ring *ring, struct io_uring_cqe *completion);
