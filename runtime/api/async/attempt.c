#include "api/async/attempt.h"

#include "api/async/poster.h"
#include "calls/calls.h"

#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define PLAIN_INPUT_FLAGS (MSG_DONTWAIT | MSG_PEEK | MSG_TRUNC | MSG_CMSG_CLOEXEC | MSG_NOSIGNAL)
#define PLAIN_OUTPUT_FLAGS (MSG_DONTWAIT | MSG_MORE | MSG_NOSIGNAL)
#define AT_ONCE (MSG_DONTWAIT | MSG_NOSIGNAL)
#define LARGEST_TRANSFER 0x7ffff000L /* the kernel's */
#define LARGEST_COPY (256 << 10)     /* from a file: more would hold the thread up */
#define DEADLINE 5                   /* the argument that holds it, once a part has been sent */

static enum outcome done(struct ferry_entry *entry, long result) {
    entry->result = result;
    return ATTEMPT_DONE;
}

static int flags_of(const struct ferry_entry *entry) {
    struct call call = {.number = entry->number, .arg = {[2] = entry->args[2], entry->args[3]}};
    return call_message_flags(&call);
}

static bool may_wait(const struct ferry_entry *entry) {
    return !(flags_of(entry) & MSG_DONTWAIT) && !(SYS(fcntl, entry->args[0], F_GETFL) & O_NONBLOCK);
}

/* In nanoseconds, or 0 for none. */
static long time_limit(const struct ferry_entry *entry, int option) {
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    SYS(getsockopt, entry->args[0], SOL_SOCKET, option, &limit, &size);
    return SMALLER(limit.tv_sec, INT_MAX) * SECOND + limit.tv_usec * (MILLISECOND / 1000);
}

/* A descriptor that says it is ready and is not could keep saying so. */
static enum outcome when_blocked(struct ferry_entry *entry, bool was_ready, enum outcome need) {
    if (!may_wait(entry))
        return done(entry, -EAGAIN);
    if (was_ready || time_limit(entry, need == ATTEMPT_NEEDS_INPUT ? SO_RCVTIMEO : SO_SNDTIMEO))
        return ATTEMPT_NEEDS_THREAD;
    return need;
}

/* The kernel checks a vector that it is handed. Nothing here follows one before that. */
static struct msghdr message_of_vector(const struct ferry_entry *entry) {
    return (struct msghdr){.msg_iov = (struct iovec *)entry->args[1], .msg_iovlen = entry->args[2]};
}

/* Only a part may be cached, and a blocking read would not stop there. So the position stays until
 * all is known to be at hand. */
static enum outcome read_file(struct ferry_entry *entry, const struct stat *status) {
    const long *arg = entry->args;
    if ((size_t)arg[2] > LARGEST_COPY || SYS(fcntl, arg[0], F_GETFL) & O_DIRECT)
        return ATTEMPT_NEEDS_THREAD;
    long offset = entry->number == SYS_read ? SYS(lseek, arg[0], 0, SEEK_CUR) : arg[3];
    struct iovec whole = {(void *)arg[1], arg[2]};
    long count = offset < 0 ? offset : SYS(preadv2, arg[0], &whole, 1, offset, 0, RWF_NOWAIT);
    if (count < 0 ||
        (count < arg[2] && (S_ISBLK(status->st_mode) || offset + count < status->st_size)))
        return ATTEMPT_NEEDS_THREAD;
    return done(entry, entry->number == SYS_read ? entry_call(entry) : count);
}

static enum outcome read_other(struct ferry_entry *entry, bool was_ready) {
    const long *arg = entry->args;
    long offset = entry->number == SYS_pread64 ? arg[3] : -1;
    struct stat status = {0};
    if (SYS(fstat, arg[0], &status) || (entry->number == SYS_pread64 && offset < 0))
        return ATTEMPT_NEEDS_THREAD;
    if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
        return read_file(entry, &status);
    struct iovec whole = {(void *)arg[1], arg[2]};
    long count = SYS(preadv2, arg[0], &whole, 1, offset, 0, RWF_NOWAIT);
    if (count == -EAGAIN)
        return when_blocked(entry, was_ready, ATTEMPT_NEEDS_INPUT);
    return count == -EOPNOTSUPP ? ATTEMPT_NEEDS_THREAD : done(entry, count);
}

static long receive_now(const struct ferry_entry *entry) {
    const long *arg = entry->args;
    switch (entry->number) {
    case SYS_read:
        return SYS(recvfrom, arg[0], arg[1], arg[2], MSG_DONTWAIT);
    case SYS_recvfrom:
        return SYS(recvfrom, arg[0], arg[1], arg[2], arg[3] | MSG_DONTWAIT, arg[4], arg[5]);
    default:
        return SYS(recvmsg, arg[0], arg[1], arg[2] | MSG_DONTWAIT);
    }
}

static enum outcome receive(struct ferry_entry *entry, bool was_ready) {
    /* A read of nothing leaves a datagram where it is. */
    if ((flags_of(entry) & ~PLAIN_INPUT_FLAGS) || (entry->number == SYS_read && !entry->args[2]))
        return ATTEMPT_NEEDS_THREAD;
    long count = receive_now(entry);
    if (count == -ENOTSOCK && entry->number == SYS_read)
        return read_other(entry, was_ready);
    return count == -EAGAIN ? when_blocked(entry, was_ready, ATTEMPT_NEEDS_INPUT)
                            : done(entry, count);
}

static long send_now(const struct ferry_entry *entry) {
    const long *arg = entry->args;
    struct msghdr vector = message_of_vector(entry);
    switch (entry->number) {
    case SYS_write:
        return SYS(sendto, arg[0], arg[1], arg[2], AT_ONCE);
    case SYS_writev:
        return SYS(sendmsg, arg[0], &vector, AT_ONCE);
    case SYS_sendto:
        return SYS(sendto, arg[0], arg[1], arg[2], arg[3] | AT_ONCE, arg[4], arg[5]);
    default:
        return SYS(sendmsg, arg[0], arg[1], arg[2] | AT_ONCE);
    }
}

/* The next piece that is not sent yet. Only streams send a part, and need no address for more. */
static struct iovec rest_of(const struct ferry_entry *entry) {
    struct iovec whole = {(void *)entry->args[1], entry->args[2]};
    struct msghdr message = {.msg_iov = &whole, .msg_iovlen = 1};
    if (entry->number == SYS_writev)
        message = message_of_vector(entry);
    if (entry->number == SYS_sendmsg)
        message = *(const struct msghdr *)entry->args[1];
    size_t skipped = entry->result;
    for (const struct iovec *piece = message.msg_iov; piece < message.msg_iov + message.msg_iovlen;
         skipped -= piece++->iov_len)
        if (skipped < piece->iov_len)
            return (struct iovec){
                (char *)piece->iov_base + skipped,
                SMALLER(piece->iov_len - skipped, (size_t)(LARGEST_TRANSFER - entry->result))};
    return (struct iovec){0};
}

/* No thread can take over half a call. So it pauses where a watch would not end in time, or would
 * end at once: io_uring reports a half-closed socket whatever it was asked. */
static enum outcome when_rest_is_blocked(struct ferry_entry *entry, bool was_in_vain) {
    if (!may_wait(entry))
        return ATTEMPT_DONE;
    long limit = time_limit(entry, SO_SNDTIMEO);
    if (!limit)
        return was_in_vain ? ATTEMPT_NEEDS_PAUSE : ATTEMPT_NEEDS_ROOM;
    long now = poster_now_ns();
    if (!entry->args[DEADLINE])
        entry->args[DEADLINE] = now + limit;
    return now < entry->args[DEADLINE] ? ATTEMPT_NEEDS_PAUSE : ATTEMPT_DONE;
}

static bool has_hung_up(long fd) {
    struct pollfd watched = {(int)fd, 0, 0};
    return SYS(ppoll, &watched, 1, &(struct timespec){0}) > 0 && (watched.revents & POLLHUP);
}

/* As in the kernel, an error after the first bytes only ends the call, and is left for the next.
 * Another send would use it up. */
static enum outcome send_rest(struct ferry_entry *entry, bool was_ready) {
    long before = entry->result;
    for (struct iovec rest = rest_of(entry); rest.iov_len && !has_hung_up(entry->args[0]);
         rest = rest_of(entry)) {
        long count =
            SYS(sendto, entry->args[0], rest.iov_base, rest.iov_len, flags_of(entry) | AT_ONCE);
        if (count == -EAGAIN)
            return when_rest_is_blocked(entry, was_ready && entry->result == before);
        if (count <= 0)
            break;
        entry->result += count;
    }
    return ATTEMPT_DONE;
}

static bool is_stream(long fd) {
    int type = 0;
    socklen_t size = sizeof type;
    SYS(getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &size);
    return type == SOCK_STREAM;
}

static enum outcome send_output(struct ferry_entry *entry, bool was_ready) {
    if (entry->result)
        return send_rest(entry, was_ready);
    if (flags_of(entry) & ~PLAIN_OUTPUT_FLAGS)
        return ATTEMPT_NEEDS_THREAD;
    long count = send_now(entry);
    /* A file or a pipe may block, or raise a signal. */
    if (count == -ENOTSOCK)
        return ATTEMPT_NEEDS_THREAD;
    if (count == -EAGAIN)
        return when_blocked(entry, was_ready, ATTEMPT_NEEDS_ROOM);
    entry->result = count;
    entry->args[DEADLINE] = 0;
    return count > 0 ? send_rest(entry, false) : ATTEMPT_DONE;
}

static bool closes_at_once(long fd) {
    struct linger linger = {0};
    socklen_t size = sizeof linger;
    return !SYS(getsockopt, fd, SOL_SOCKET, SO_LINGER, &linger, &size) &&
           !(linger.l_onoff && linger.l_linger);
}

static bool never_waits(const struct ferry_entry *entry) {
    switch (entry->number) {
    case SYS_shutdown:
    case SYS_setsockopt:
    case SYS_epoll_ctl:
        return true;
    case SYS_close:
        return closes_at_once(entry->args[0]);
    case SYS_accept:
    case SYS_accept4:
        return !may_wait(entry);
    default:
        return facts_of(entry->number).traits & ANY_THREAD;
    }
}

enum outcome attempt_call(struct ferry_entry *entry, bool was_ready) {
    switch (entry->number) {
    case SYS_read:
    case SYS_recvfrom:
    case SYS_recvmsg:
        return receive(entry, was_ready);
    case SYS_pread64:
        return read_other(entry, was_ready);
    case SYS_writev:
        /* sendmsg has another error for too many pieces, and makes a message of empty ones. */
        if ((size_t)entry->args[2] - 1 >= IOV_MAX || !is_stream(entry->args[0]))
            return ATTEMPT_NEEDS_THREAD;
        return send_output(entry, was_ready);
    case SYS_write:
    case SYS_sendto:
    case SYS_sendmsg:
        return send_output(entry, was_ready);
    default:
        if ((unsigned)entry->number >= CALL_LIMIT)
            return done(entry, -ENOSYS);
        return never_waits(entry) ? done(entry, entry_call(entry)) : ATTEMPT_NEEDS_THREAD;
    }
}
