#include "fuse/numbers.h"

#include "fuse/files/files.h"
#include "fuse/files/loans.h"
#include "fuse/fuse.h"
#include "fuse/sockets/connections.h"
#include "process/log.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/socket.h>

/* No signal handler may get to use a socket that is half closed. */
static long forget_and_call(const struct call *call, int fd) {
    return descriptor_forget(fd) ? call_now(call) : call_pass(call);
}

long numbers_close(const struct call *call) {
    int fd = (int)call->arg[0];
    struct connection *connection = connection_of(fd);
    /* Otherwise the connection's own flush takes everything before it along. */
    if (!connection || !executor_ends_with(connection))
        flush_own_uncorked();
    long result = forget_and_call(call, fd);
    if (result != -EBADF && result != CALL_RESTART)
        loans_note_closed(fd);
    return result;
}

static void forget_before_closing(int fd) {
    if (descriptor_kind(fd) == KIND_LENT) /* and stranded */
        loans_call(&(struct call){SYS_close, {fd}}, 0, call_pass);
    else if (!descriptor_is_hidden(fd))
        descriptor_forget(fd);
}

long numbers_close_range(const struct call *call) {
    unsigned first = call->arg[0];
    unsigned last = call->arg[1];
    unsigned flags = call->arg[2];
    flush_own();
    if (first > last || (flags & ~CLOSE_RANGE_UNSHARE))
        return call_pass(call);
    /* The helper must not be left with the old table. */
    if (flags)
        fuse_quiesce(QUIESCE_IDENTITY);
    for (int fd = (int)first; (fd = descriptor_next_known(fd)) >= 0 && (unsigned)fd <= last; fd++)
        forget_before_closing(fd);
    long result = 0;
    for (int fd = (int)first; (fd = descriptor_next_known(fd)) >= 0 && (unsigned)fd <= last; fd++) {
        if (!descriptor_is_hidden(fd))
            continue;
        if ((unsigned)fd > first)
            result = SYS(close_range, first, fd - 1, flags);
        first = fd + 1;
    }
    if (first <= last)
        result = SYS(close_range, first, last, flags);
    if (flags)
        fuse_resume(QUIESCE_IDENTITY);
    return result;
}

static void vacate(int fd) {
    log_move_from(fd);
    if (descriptor_is_hidden(fd)) {
        fuse_quiesce(QUIESCE_DESCRIPTORS);
        files_abandon(fd);
        fuse_resume(QUIESCE_DESCRIPTORS);
    }
}

long numbers_replace(const struct call *call) {
    int from = (int)call->arg[0];
    int onto = (int)call->arg[1];
    flush_own();
    /* Only a stranded loan is left by now, and its number is beyond the limit. */
    if (descriptor_kind(onto) == KIND_LENT)
        return -EBADF;
    if (from != onto)
        connection_disown(from);
    bool replaces = from != onto && descriptor_kind(onto) != KIND_UNKNOWN &&
                    !(call->number == SYS_dup3 && ((int)call->arg[2] & ~O_CLOEXEC)) &&
                    SYS(fcntl, from, F_GETFD) >= 0;
    if (!replaces)
        return call_pass(call);
    if (descriptor_is_hidden(onto))
        vacate(onto);
    return forget_and_call(call, onto);
}

static void disown_passed(const struct msghdr *address) {
    struct msghdr message = {0};
    struct cmsghdr header = {0};
    if (!FETCH(message, address))
        return;
    const char *control_data = message.msg_control;
    for (size_t at = 0; at + sizeof header <= message.msg_controllen;
         at += CMSG_ALIGN(header.cmsg_len)) {
        if (!FETCH(header, control_data + at) || header.cmsg_len < sizeof header ||
            header.cmsg_len > message.msg_controllen - at)
            return;
        if (header.cmsg_level != SOL_SOCKET || header.cmsg_type != SCM_RIGHTS)
            continue;
        int fd = 0;
        for (size_t i = sizeof header;
             i + sizeof fd <= header.cmsg_len && FETCH(fd, control_data + at + i); i += sizeof fd)
            connection_disown(fd);
    }
}

void numbers_before_passing(const struct call *call) {
    const struct mmsghdr *messages = (const void *)call->arg[1];
    unsigned count = call->number == SYS_sendmmsg ? SMALLER((unsigned)call->arg[2], UIO_MAXIOV) : 1;
    for (unsigned i = 0; i < count; i++)
        disown_passed(&messages[i].msg_hdr);
}
