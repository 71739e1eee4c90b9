/* The calls that one thread has recorded. The lock guards it all, and anyone who has it may run
 * them. */
#pragma once

#include "base/call.h"
#include "base/lock.h"
#include "calls/timeouts.h"
#include "fuse/sockets/payload.h"

#define SEGMENT_CALLS 256
#define SEGMENT_BYTES (256 * 1024L)
#define LARGEST_RECORDED (64 * 1024L)

/* Makes a call as Ferry does outside a segment. */
extern long (*segment_make)(const struct call *);

struct segment {
    struct lock lock;
    unsigned first; /* those before it have been run */
    unsigned count;
    size_t used; /* of the arena */
    int error;   /* the first, as a positive errno */
    bool error_is_told;
    bool has_file_output;
    bool in_use; /* by a thread */
    struct segment *next;
    unsigned sent_count;
    int sent_to[SEGMENT_CALLS]; /* connections for which fuse may yet meet an error */
    int named[SEGMENT_CALLS];   /* each call's descriptor, for those without the lock */
    struct iovec pieces[MOST_PIECES];
    struct call
        calls[SEGMENT_CALLS]; /* write, pwrite64 or sendto from the arena; shutdown; close */
    char arena[SEGMENT_BYTES];
};

/* With the lock. Gives 0, or CALL_RESTART if a signal's handler must run before the rest. A reader
 * is waited for until the deadline. */
long segment_run(struct segment *segment, long deadline);

/* With the lock, after a run: the first error since the last discard, or 0. */
int segment_error(struct segment *segment);

void segment_discard(struct segment *segment);

static inline void segment_add(struct segment *segment, const struct call *call) {
    segment->calls[segment->count] = *call;
    STORE(segment->named[segment->count], (int)call->arg[0]);
    STORE(segment->count, segment->count + 1);
}

/* Without the lock, it may miss only calls that are recorded meanwhile. */
bool segment_names(const struct segment *segment, int fd);
