#include "segments/segment.h"

#include "fuse/fuse.h"
#include "fuse/sockets/trouble.h"
#include "process/log.h"
#include "segments/outlets.h"

#include <linux/limits.h>
#include <poll.h>
#include <sys/socket.h>

long (*segment_make)(const struct call *);

static bool has_bytes(const struct call *call) {
    return call->number != SYS_close && call->number != SYS_shutdown;
}

static void fail(struct segment *segment, int fd, long result) {
    COUNT(deferred_errors);
    log_descriptor(fd, "a recorded call failed: errno ", -result);
    if (!segment->error)
        segment->error = (int)-result;
}

/* The program has been told that the bytes are written, so they wait for room whatever the mode. */
static long wait_for_room(int fd, long deadline) {
    struct pollfd watched = {.fd = fd, .events = POLLOUT};
    struct call poll = {SYS_poll, {(long)&watched, 1, -1}};
    long ready = 0;
    if (deadline == FOREVER) {
        ready = segment_make(&poll);
    } else {
        long left = deadline - monotonic_ns();
        timeout_set(&poll, LARGER(left, 0), NULL);
        ready = fuse_call(&poll);
    }
    return ready == 0 ? -ETIMEDOUT : ready == -EINTR ? CALL_RESTART : SMALLER(ready, 0);
}

/* Leaves in `call` what is still to be written. */
static long run_one(struct call *call, long deadline) {
    if (!has_bytes(call))
        return segment_make(call);
    /* With a deadline it must not block, and a writable pipe has room for only so much. */
    bool is_sparing = deadline != FOREVER && outlet_of((int)call->arg[0]).way == WAY_PIPE;
    if (deadline != FOREVER && call->number == SYS_sendto)
        call->arg[3] |= MSG_DONTWAIT;
    for (bool waits = false; call->arg[2];) {
        struct call part = *call;
        part.arg[2] = is_sparing ? SMALLER(call->arg[2], PIPE_BUF) : call->arg[2];
        long result = waits || is_sparing ? wait_for_room((int)call->arg[0], deadline) : 0;
        if (result)
            return result;
        result = segment_make(&part);
        waits = result == -EAGAIN;
        if (result <= 0 && !waits)
            return result == -EINTR ? CALL_RESTART : result ? result : -EIO;
        result = LARGER(result, 0);
        call->arg[1] += result;
        call->arg[2] -= result;
        call->arg[3] += call->number == SYS_pwrite64 ? result : 0;
    }
    return 0;
}

/* So that the stream is cut short, and has no hole. */
static void drop_bytes_for(struct segment *segment, int fd) {
    for (struct call *call = &segment->calls[segment->first];
         call < &segment->calls[segment->count]; call++)
        if ((int)call->arg[0] == fd && has_bytes(call))
            call->arg[2] = 0;
}

/* Fuse may have held a send, and then keeps its error for the socket's next call. */
static void notice_kept_errors(struct segment *segment) {
    for (unsigned i = 0; i < segment->sent_count; i++) {
        struct connection *connection = connection_of(segment->sent_to[i]);
        if (!connection)
            continue;
        if (!connection->corked)
            connection_flush(connection);
        if (LOAD(connection->troubled) && LOAD(connection->error))
            fail(segment, segment->sent_to[i], -LOAD(connection->error));
    }
    segment->sent_count = 0;
}

static void before_call(struct segment *segment, const struct call *call) {
    int fd = (int)call->arg[0];
    if (!connection_of(fd))
        return;
    if (segment->sent_count == SEGMENT_CALLS || call->number == SYS_close)
        notice_kept_errors(segment);
    unsigned count = segment->sent_count;
    if (has_bytes(call) && (!count || segment->sent_to[count - 1] != fd))
        segment->sent_to[segment->sent_count++] = fd;
}

static void empty(struct segment *segment) {
    STORE(segment->count, 0);
    STORE(segment->first, 0);
    segment->used = 0;
    segment->has_file_output = false;
}

long segment_run(struct segment *segment, long deadline) {
    for (; segment->first < segment->count; STORE(segment->first, segment->first + 1)) {
        struct call *call = &segment->calls[segment->first];
        before_call(segment, call);
        long result = run_one(call, deadline);
        if (result == CALL_RESTART)
            return result;
        if (result == -ETIMEDOUT)
            drop_bytes_for(segment, (int)call->arg[0]);
        if (result < 0) {
            notice_kept_errors(segment);
            fail(segment, (int)call->arg[0], result);
        }
    }
    empty(segment);
    return 0;
}

int segment_error(struct segment *segment) {
    notice_kept_errors(segment);
    return segment->error;
}

void segment_discard(struct segment *segment) {
    empty(segment);
    segment->sent_count = 0;
    segment->error = 0;
    segment->error_is_told = false;
}

bool segment_names(const struct segment *segment, int fd) {
    for (unsigned i = LOAD(segment->first); i < LOAD(segment->count); i++)
        if (LOAD(segment->named[i]) == fd)
            return true;
    return false;
}
