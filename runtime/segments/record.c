#include "segments/record.h"

#include "segments/outlets.h"

#include <linux/limits.h>
#include <sys/socket.h>
#include <unistd.h>

#define LONGEST_ADDRESS ((long)sizeof(struct sockaddr_storage))

/* Bytes on their way into a segment. */
struct output {
    struct call call; /* as it will be made */
    struct payload payload;
    struct outlet outlet;
};

/* Each call with bytes becomes a write, a pwrite64 or a sendto. False if it cannot. */
static ALWAYS_INLINE bool describe(struct output *output, const struct call *call) {
    enum way way = output->outlet.way;
    struct call plain = *call;
    output->call = (struct call){SYS_write, {call->arg[0]}};
    if (call->number == SYS_pwrite64 || call->number == SYS_pwritev) {
        plain.number = call->number == SYS_pwrite64 ? SYS_write : SYS_writev;
        output->call.number = SYS_pwrite64;
        output->call.arg[3] = call->arg[3];
    } else if (call->number == SYS_sendto || call->number == SYS_sendmsg ||
               outlet_is_socket(&output->outlet)) {
        output->call.number = SYS_sendto;
        if (call->number == SYS_sendto && way == WAY_DATAGRAMS)
            plain.arg[4] = 0;
    }
    output->payload = payload_of(&plain);
    if (output->call.number == SYS_sendto)
        output->call.arg[3] = output->payload.flags;
    /* Some devices take each piece as a write of its own. */
    return output->payload.plain && (way != WAY_OTHER || (output->payload.shape == SHAPE_BYTES &&
                                                          !(output->payload.flags & MSG_DONTWAIT)));
}

static bool can_merge(const struct call *last, const struct output *output, long length) {
    const struct call *next = &output->call;
    if (last->number != next->number || (int)last->arg[0] != (int)next->arg[0])
        return false;
    switch (output->outlet.way) {
    case WAY_FILE:
        return next->number == SYS_write ||
               (next->number == SYS_pwrite64 && last->arg[3] + last->arg[2] == next->arg[3]);
    case WAY_STREAM:
        return next->number == SYS_sendto && !((last->arg[3] ^ next->arg[3]) & ~MSG_MORE);
    case WAY_PIPE:
        /* So that each stays as safe from other writers as it was. */
        return next->number == SYS_write && last->arg[2] + length <= PIPE_BUF;
    default:
        return false;
    }
}

/* The file is read now, since the program needs the count. Its offset moves later, in `commit`. */
static long stage_file(const struct segment *segment, struct output *output,
                       const struct call *call, char *to) {
    struct payload *payload = &output->payload;
    int fd = (int)payload->source;
    enum descriptor_kind kind = descriptor_kind(fd);
    if ((kind != KIND_LENT && kind != KIND_FILE && outlet_of(fd).way != WAY_FILE) ||
        output->outlet.way != WAY_STREAM || payload->size > LARGEST_RECORDED ||
        segment->has_file_output || segment_names(segment, fd))
        return PAYLOAD_AWKWARD;
    if (!call->arg[2])
        payload->position = segment_make(&(struct call){SYS_lseek, {fd, 0, SEEK_CUR}});
    else if (!FETCH(payload->position, call->arg[2]) || !PUT(call->arg[2], payload->position))
        return PAYLOAD_AWKWARD;
    return segment_make(
        &(struct call){SYS_pread64, {fd, (long)to, (long)payload->size, payload->position}});
}

/* A signal must not come between the count and the offset, so the parked one waits. */
static void commit_file(const struct output *output, const struct call *call, long length) {
    long position = output->payload.position + length;
    struct call seek = {SYS_lseek, {output->payload.source, position, SEEK_SET}};
    if (call->arg[2]) {
        PUT(call->arg[2], position);
        return;
    }
    for (long result = CALL_RESTART; result == CALL_RESTART;) {
        void *signal = parking_hide();
        result = segment_make(&seek);
        parking_show(signal);
    }
}

/* Returns how many bytes are at `to`, or 0 or less if the call must be made. */
static ALWAYS_INLINE long stage(struct segment *segment, struct output *output,
                                const struct call *call, char *to) {
    const struct payload *payload = &output->payload;
    if (payload->shape == SHAPE_PIECES)
        return payload_gather(payload, segment->pieces, to, LARGEST_RECORDED);
    if (payload->shape == SHAPE_FILE)
        return stage_file(segment, output, call, to);
    if (payload->size > LARGEST_RECORDED ||
        !guarded_copy(to, (const void *)payload->source, payload->size))
        return PAYLOAD_AWKWARD;
    if (call->number == SYS_sendto && call->arg[4]) {
        char *address = to + payload->size;
        output->call.arg[4] = (long)address;
        output->call.arg[5] = (int)call->arg[5];
        if ((unsigned)call->arg[5] > LONGEST_ADDRESS ||
            !guarded_copy(address, (const void *)call->arg[4], (int)call->arg[5]))
            return PAYLOAD_AWKWARD;
    }
    return (long)payload->size;
}

#define NO_ROOM (-517)

static ALWAYS_INLINE long append(struct segment *segment, struct output *output,
                                 const struct call *call) {
    char *to = segment->arena + segment->used;
    long length = stage(segment, output, call, to);
    if (UNLIKELY(length <= 0))
        return NOT_RECORDED;
    struct call *last =
        segment->count > segment->first ? &segment->calls[segment->count - 1] : NULL;
    bool merges = last && can_merge(last, output, length);
    if (outlet_can_fill(&output->outlet) && !outlet_take_room(&output->outlet, length, merges))
        return NO_ROOM;
    segment->used += length + output->call.arg[5];
    segment->has_file_output |= !outlet_can_fill(&output->outlet);
    if (merges) {
        COUNT(calls_merged);
        last->arg[2] += length;
        if (last->number == SYS_sendto)
            last->arg[3] = output->call.arg[3];
    } else {
        output->call.arg[1] = (long)to;
        output->call.arg[2] = length;
        segment_add(segment, &output->call);
    }
    if (output->payload.shape == SHAPE_FILE)
        commit_file(output, call, length);
    return length;
}

static bool has_calls_for(const struct segment *segment, const struct outlet *outlet) {
    for (unsigned i = segment->first; i < segment->count; i++)
        if (outlet_is_behind(outlet, (int)segment->calls[i].arg[0]))
            return true;
    return false;
}

static long record_output(struct segment *segment, const struct call *call) {
    int fd = (int)call->arg[0];
    struct output output = {.outlet = outlet_of(fd)};
    if (output.outlet.way == WAY_NONE || !describe(&output, call))
        return NOT_RECORDED;
    long result = append(segment, &output, call);
    if (LIKELY(result != NO_ROOM))
        return result;
    if (has_calls_for(segment, &output.outlet) && segment_run(segment, FOREVER))
        return CALL_RESTART;
    outlet_find_room(&output.outlet, fd);
    result = append(segment, &output, call);
    return result == NO_ROOM ? NOT_RECORDED : result;
}

long record_call(struct segment *segment, const struct call *call) {
    bool is_full = segment->count == SEGMENT_CALLS ||
                   segment->used > SEGMENT_BYTES - LARGEST_RECORDED - LONGEST_ADDRESS;
    if (UNLIKELY(is_full) && segment_run(segment, FOREVER))
        return CALL_RESTART;
    if (call->number != SYS_close && call->number != SYS_shutdown)
        return record_output(segment, call);
    /* Closing a lent file costs nothing, and later it could. */
    if (descriptor_kind((int)call->arg[0]) == KIND_LENT &&
        !segment_names(segment, (int)call->arg[0]))
        return segment_make(call);
    segment_add(segment, call);
    return 0;
}
