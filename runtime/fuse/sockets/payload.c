#include "fuse/sockets/payload.h"

#include "fuse/files/files.h"
#include "process/process.h"

#include <fcntl.h>
#include <sys/socket.h>

struct payload payload_of(const struct call *call) {
    struct msghdr message = {0};
    bool readable = call->number == SYS_sendmsg && FETCH(message, call->arg[1]);
    return payload_describe(call->number, call->arg, readable ? &message : NULL);
}

long payload_gather(const struct payload *payload, struct iovec *pieces, char *to, size_t most) {
    if (payload->size > MOST_PIECES)
        return PAYLOAD_LARGE;
    if (!guarded_copy(pieces, (const void *)payload->source, payload->size * sizeof *pieces))
        return PAYLOAD_AWKWARD;
    size_t total = 0;
    for (size_t i = 0; i < payload->size; i++)
        total += SMALLER(pieces[i].iov_len, most + 1);
    if (total > most)
        return PAYLOAD_LARGE;
    for (size_t i = 0; i < payload->size; to += pieces[i++].iov_len)
        if (!guarded_copy(to, pieces[i].iov_base, pieces[i].iov_len))
            return PAYLOAD_AWKWARD;
    return total ? (long)total : PAYLOAD_AWKWARD;
}

/* Files that the kernel makes up as they are read have no size, and sendfile refuses many. */
void payload_note_file(int fd, const struct stat *status) {
    if (S_ISREG(status->st_mode) && status->st_size > 0 && descriptor_kind(fd) == KIND_UNKNOWN)
        descriptor_set_kind(fd, KIND_FILE);
}

static bool is_file(int fd) {
    struct stat status = {0};
    if (descriptor_kind(fd) == KIND_UNKNOWN && !SYS(newfstatat, fd, "", &status, AT_EMPTY_PATH))
        payload_note_file(fd, &status);
    return descriptor_kind(fd) == KIND_FILE || descriptor_kind(fd) == KIND_KEPT;
}

static long stage_file(struct payload *payload, long offset_address, char *to) {
    int fd = (int)payload->source;
    if (payload->size > LARGEST_HELD_SEND)
        return PAYLOAD_LARGE;
    if (!ENABLED(sendfile) || !is_file(fd))
        return PAYLOAD_AWKWARD;
    if (!offset_address)
        payload->position = SYS(lseek, fd, 0, SEEK_CUR);
    else if (!FETCH(payload->position, offset_address) || !PUT(offset_address, payload->position))
        return PAYLOAD_AWKWARD;
    long length = descriptor_kind(fd) == KIND_KEPT
                      ? files_read(fd, to, payload->size, payload->position)
                      : SYS(pread64, fd, to, payload->size, payload->position);
    return length > 0 ? length : PAYLOAD_AWKWARD;
}

long payload_stage(struct payload *payload, const struct call *call, struct executor *executor,
                   char *to) {
    if (payload->shape == SHAPE_PIECES)
        return payload_gather(payload, executor->pieces, to, LARGEST_HELD_SEND);
    if (payload->shape == SHAPE_FILE)
        return stage_file(payload, call->arg[2], to);
    if (payload->size > LARGEST_HELD_SEND)
        return PAYLOAD_LARGE;
    return guarded_copy(to, (const void *)payload->source, payload->size) ? (long)payload->size
                                                                          : PAYLOAD_AWKWARD;
}

void payload_commit(const struct payload *payload, const struct call *call, long length) {
    if (payload->shape != SHAPE_FILE)
        return;
    long position = payload->position + length;
    COUNT(sendfiles_fused);
    if (call->arg[2])
        PUT(call->arg[2], position);
    else
        SYS(lseek, payload->source, position, SEEK_SET);
}

static bool is_at_end_of_file(const struct call *call) {
    long position = 0;
    char byte = 0;
    if (!call->arg[2])
        position = SYS(lseek, call->arg[1], 0, SEEK_CUR);
    else if (!FETCH(position, call->arg[2]))
        return false;
    return SYS(pread64, call->arg[1], &byte, 1, position) == 0;
}

enum emptiness payload_emptiness(const struct payload *payload, const struct call *call) {
    if (payload->shape == SHAPE_FILE)
        return !payload->size || is_at_end_of_file(call) ? EMPTY : NOT_EMPTY;
    if (payload->shape == SHAPE_BYTES)
        return (call->number == SYS_write || call->number == SYS_sendto) && !payload->size
                   ? EMPTY_BUT_CHECKS_SOCKET
                   : NOT_EMPTY;
    for (size_t i = 0; i < payload->size; i++) {
        struct iovec piece = {0};
        if (!FETCH(piece, payload->source + i * sizeof piece) || piece.iov_len)
            return NOT_EMPTY;
    }
    return call->number == SYS_writev ? EMPTY : EMPTY_BUT_CHECKS_SOCKET;
}
