#include "segments/segment.h"

#include "fuse/fuse.h"
#include "fuse/sockets/trouble.h"
#include "process/log.h"

#include <poll.h>
#include <sys/socket.h>

#define END_PATIENCE_MS 5000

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
static long wait_for_room(int fd, bool is_ending) {
    struct pollfd watched = {.fd = fd, .events = POLLOUT};
    long ready = (is_ending ? fuse_call : segment_make)(
        &(struct call){SYS_poll, {(long)&watched, 1, is_ending ? END_PATIENCE_MS : -1}});
    return ready == 0 ? -ETIMEDOUT : SMALLER(ready, 0);
}

/* Leaves in `call` what is still to be written. */
static long run_one(struct call *call, bool is_ending) {
    for (;;) {
        long result = segment_make(call);
        if (!has_bytes(call))
            return result;
        if (result >= call->arg[2])
            return 0;
        if (result == 0)
            return -EIO;
        if (result == -EAGAIN) {
            result = wait_for_room((int)call->arg[0], is_ending);
        } else if (result > 0) {
            call->arg[1] += result;
            call->arg[2] -= result;
            call->arg[3] += call->number == SYS_pwrite64 ? result : 0;
        }
        if (result < 0)
            return result == -EINTR ? CALL_RESTART : result;
    }
}

/* Fuse may have held a send, and then keeps its error for the socket's next call. */
static void notice_kept_error(struct segment *segment, int fd) {
    struct connection *connection = connection_of(fd);
    if (connection && LOAD(connection->troubled) && LOAD(connection->error))
        fail(segment, fd, -LOAD(connection->error));
}

static void notice_kept_errors(struct segment *segment) {
    for (unsigned i = 0; i < segment->sent_count; i++) {
        struct connection *connection = connection_of(segment->sent_to[i]);
        if (connection && !connection->corked)
            connection_flush(connection);
        notice_kept_error(segment, segment->sent_to[i]);
    }
    segment->sent_count = 0;
}

static void before_call(struct segment *segment, const struct call *call) {
    int fd = (int)call->arg[0];
    unsigned count = segment->sent_count;
    if (!connection_of(fd))
        return;
    if (count == SEGMENT_CALLS || (count && call->number == SYS_close))
        notice_kept_errors(segment);
    if (has_bytes(call) && (!count || segment->sent_to[count - 1] != fd || !segment->sent_count))
        segment->sent_to[segment->sent_count++] = fd;
}

static void empty(struct segment *segment) {
    STORE(segment->count, 0);
    segment->first = 0;
    segment->used = 0;
    segment->has_file_output = false;
}

long segment_run(struct segment *segment, bool is_ending) {
    for (; segment->first < segment->count; segment->first++) {
        struct call *call = &segment->calls[segment->first];
        before_call(segment, call);
        long result = run_one(call, is_ending);
        if (result == CALL_RESTART)
            return result;
        if (result < 0) {
            notice_kept_errors(segment);
            fail(segment, (int)call->arg[0], result);
        }
    }
    empty(segment);
    return 0;
}

int segment_take_error(struct segment *segment) {
    notice_kept_errors(segment);
    int error = segment->error;
    segment->error = 0;
    return error;
}

void segment_discard(struct segment *segment) {
    empty(segment);
    segment->sent_count = 0;
    segment->error = 0;
}

bool segment_names(const struct segment *segment, int fd) {
    for (unsigned i = segment->first; i < segment->count; i++)
        if ((int)segment->calls[i].arg[0] == fd)
            return true;
    return false;
}
