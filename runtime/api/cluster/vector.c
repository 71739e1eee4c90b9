/* Reads, or writes, on one descriptor as one vectored call. */
#include "api/cluster/plan.h"
#include "api/multicall/list.h"
#include "api/multicall/probe.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MOST_FILE_BYTES (1L << 20)
#define MOST_STREAM_BYTES (128 * 1024L)

/*
 * To ask what a descriptor is costs as much as two writes. So where the last vector left a file is
 * remembered, and a descriptor that is found at that very offset is taken for the same. Sockets and
 * pipes have no offset, and files in /proc and /sys do not get this far.
 */
#define TELLING_OFFSET 65536
static uint64_t offsets[64]; /* with the descriptor and `is_readable`, so that none can be torn */

static uint64_t offset_mark(int fd, long offset, bool is_readable) {
    return (uint64_t)offset << 21 ^ (uint64_t)fd << 1 ^ is_readable;
}

static uint64_t *offset_of(int fd) {
    return &offsets[(unsigned)fd % LENGTH(offsets)];
}

static ALWAYS_INLINE void find_write_sink(struct ferry_progress *now, int fd) {
    uint64_t known = LOAD(*offset_of(fd));
    now->position = known ? KERNEL(SYS_lseek, fd, 0, SEEK_CUR) : 0;
    if (now->position >= TELLING_OFFSET && known == offset_mark(fd, now->position, known & 1)) {
        now->sink = (struct sink){.kind = SINK_FILE, .is_readable = known & 1};
        return;
    }
    now->sink = sink_find(fd, SYS_write);
    if (!known && now->sink.kind == SINK_FILE)
        now->position = KERNEL(SYS_lseek, fd, 0, SEEK_CUR);
    if (known && now->sink.kind != SINK_FILE)
        STORE(*offset_of(fd), 0);
}

/* Only a hint at which question to ask first. */
static bool was_stream[LENGTH(offsets)];

static struct ferry_plan *begin(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    int fd = (int)now->handle;
    bool *hint = &was_stream[(unsigned)fd % LENGTH(was_stream)];
    if (is_reading(now->operation)) {
        struct statx status;
        probe_status(fd, &status);
        if (!probe_is_plain_file(fd, &status, O_WRONLY))
            return ferry_plan_begun(plan);
        now->sink = (struct sink){.kind = SINK_FILE, .probe_cost = 3};
        now->file_size = (long)status.stx_size;
        if (now->operation == FERRY_READ)
            now->position = KERNEL(SYS_lseek, fd, 0, SEEK_CUR);
    } else if (now->operation != FERRY_PWRITE && LOAD(*hint) && probe_is_tcp(fd)) {
        now->sink = (struct sink){.kind = SINK_STREAM, .probe_cost = 1};
    } else if (now->operation == FERRY_WRITE) {
        find_write_sink(now, fd);
    } else {
        now->sink = sink_find(fd, now->operation == FERRY_SEND ? SYS_sendto : SYS_pwrite64);
    }
    if (LOAD(*hint) != (now->sink.kind == SINK_STREAM))
        STORE(*hint, now->sink.kind == SINK_STREAM);
    /* Single writes would fill no more than one page of a pipe in the same way. */
    static const long most_bytes[] = {
        [SINK_FILE] = MOST_FILE_BYTES, [SINK_STREAM] = MOST_STREAM_BYTES, [SINK_PIPE] = PIPE_BUF};
    now->most_bytes = most_bytes[now->sink.kind];
    return ferry_plan_begun(plan);
}

static bool has_offset(int operation) {
    return operation == FERRY_PREAD || operation == FERRY_PWRITE;
}

/* The end of the file may be all that keeps a loop within its arrays. */
static bool is_within_file(const struct ferry_progress *now, const struct ferry_request *call) {
    long start = has_offset(now->operation) ? call->extra : now->position + now->bytes;
    return (long)call->size <= now->file_size - start;
}

/* Linux never splits a small write to a Unix socket, so the writers of a shared log do not mix. */
static bool stays_whole(struct ferry_progress *now, size_t size) {
    long bytes = now->bytes + (long)size;
    if (bytes <= SURELY_UNSPLIT_BYTES)
        return true;
    now->sink.is_unix = false; /* no need to ask again */
    now->most_bytes = probe_unsplit_bytes((int)now->handle);
    return bytes <= now->most_bytes;
}

static bool add(struct ferry_plan *plan, const struct ferry_request *call) {
    struct ferry_progress *now = &plan->now;
    bool reads = is_reading(now->operation);
    bool fits = call->size <= STAGE_BYTES - now->staged;
    if (call->operation != now->operation || call->handle != now->handle ||
        now->pieces == IOV_MAX || call->size > LARGEST_PIECE || (call->is_staged && !fits) ||
        (has_offset(now->operation) ? call->extra < 0 || call->extra - now->bytes != now->extra
                                    : call->extra != now->extra || (call->extra & ~SEND_FLAGS)))
        return false;
    if (reads ? !is_within_file(now, call) : now->sink.is_unix && !stays_whole(now, call->size))
        return false;
    char *bytes = call->buffer;
    /* The kernel takes longer over one more piece than this does over a copy. */
    if (call->is_staged || (!reads && fits && call->size <= SMALLER(call->room, SMALL_PIECE))) {
        bytes = plan->stage + now->staged;
        now->staged += call->size;
        if (!reads)
            memcpy(bytes, call->buffer, call->size);
    }
    struct iovec *next = &plan->pieces[now->pieces];
    if (now->pieces && (char *)next[-1].iov_base + next[-1].iov_len == bytes)
        next[-1].iov_len += call->size;
    else
        plan->pieces[now->pieces++] = (struct iovec){bytes, call->size};
    return true;
}

/* `done` bytes of the plan lie before these. Errors are negative. */
static ALWAYS_INLINE long transfer(const struct ferry_progress *now, struct iovec *pieces,
                                   int count, long done, int send_flags) {
    int fd = (int)now->handle;
    long result = 0;
    if (now->sink.kind == SINK_STREAM)
        result = sendmsg(fd, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = count},
                         (int)now->extra | send_flags);
    else if (has_offset(now->operation))
        result =
            (is_reading(now->operation) ? preadv : pwritev)(fd, pieces, count, now->extra + done);
    else
        result = (is_reading(now->operation) ? readv : writev)(fd, pieces, count);
    return result < 0 ? -errno : result;
}

static struct ferry_plan *run(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    /* Only single calls wait for a socket, so that a signal or time-out ends the right one. */
    long result = transfer(now, plan->pieces, now->pieces, 0, MSG_DONTWAIT);
    if (result < 0) {
        now->error = may_come_of_merging(result) ? 0 : (int)-result;
        return ferry_plan_ran(plan, false);
    }
    now->credit = result;
    if (now->operation == FERRY_WRITE && now->sink.kind == SINK_FILE)
        STORE(*offset_of((int)now->handle),
              offset_mark((int)now->handle, now->position + result, now->sink.is_readable));
    return ferry_plan_ran(plan, now->calls > now->sink.probe_cost &&
                                    (result == now->bytes || result > (long)now->last_size));
}

long ferry_vector_finish(const struct ferry_progress *progress, const char *buffer, size_t size) {
    long written = progress->credit;
    if (!sink_may_take_rest(progress->sink.kind, (int)progress->handle))
        return written;
    int error = errno;
    struct iovec rest = {(char *)buffer + written, size - written};
    long result = transfer(progress, &rest, 1, progress->taken + written, MSG_NOSIGNAL);
    errno = error;
    return sink_result(progress->sink.kind, written, result);
}

const struct ferry_way ferry_vector_way = {begin, add, run};
