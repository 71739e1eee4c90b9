#include "calls/calls.h"
#include "fuse/classify.h"
#include "fuse/fuse.h"
#include "fuse/sockets/trouble.h"
#include "threads/calls/carried.h"
#include "threads/calls/classes.h"
#include "threads/calls/message.h"

#include "threads/waiting.h"

#define PLAIN_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE)

/* A blocking send of which the kernel has not taken all at once. */
struct sending {
    struct wait wait; /* first */
    const struct message *message;
    int flags;
    long renewed_timeout; /* a Unix socket's starts anew with each buffer; otherwise 0 */
};

static long send_piece(const struct sending *sending) {
    struct iovec rest = {0};
    size_t sent = sending->wait.progress;
    if (!message_rest(sending->message, sent, &rest))
        return -EFAULT;
    int more = sent + rest.iov_len < sending->message->size ? MSG_MORE : 0;
    return waiting_pass(
        &(struct call){SYS_sendto,
                       {sending->wait.watched->fd, (long)rest.iov_base, (long)rest.iov_len,
                        sending->flags | MSG_DONTWAIT | MSG_NOSIGNAL | more}});
}

static bool has_failed(int fd) {
    struct pollfd watched = {.fd = waiting_file(fd)};
    const struct timespec at_once = {0};
    return SYS(ppoll, &watched, 1, &at_once) > 0;
}

/* After some bytes, an error ends the call with their count, and must stay for the next call. */
static long attempt(struct wait *wait) {
    struct sending *sending = (struct sending *)wait;
    int fd = wait->watched->fd;
    while (wait->progress < sending->message->size && !(wait->progress && has_failed(fd))) {
        long result = wait->progress ? send_piece(sending) : waiting_pass(&sending->message->call);
        if (result == -EAGAIN)
            return NOT_YET;
        if (result == CALL_RESTART || (result <= 0 && !wait->progress))
            return result;
        if (result <= 0) {
            if (result != -EFAULT && waiting_file(fd) == fd && connection_of(fd))
                trouble_put_back(connection_of(fd), fd, (int)-result);
            break;
        }
        wait->progress += result;
        wait->goes_on_at_home = true;
        if (sending->renewed_timeout)
            wait->deadline = deadline_after(sending->renewed_timeout);
    }
    return (long)wait->progress;
}

static long send_rest(const struct call *call, const struct message *message, size_t sent,
                      uint64_t news) {
    int fd = (int)call->arg[0];
    long timeout = socket_timeout(fd, true);
    struct sending sending = {
        .wait = {.watched = &(struct pollfd){.fd = fd, .events = POLLOUT},
                 .count = 1,
                 .deadline = deadline_after(timeout),
                 .news = news,
                 .keeps_file = true,
                 .goes_on_at_home = sent || timeout != FOREVER,
                 .progress = sent,
                 .attempt = attempt},
        .message = message,
        .flags = call_message_flags(call),
        .renewed_timeout = timeout != FOREVER && is_unix_socket(fd) ? timeout : 0,
    };
    struct wait *wait = &sending.wait;
    /* Only a refusal makes the kernel announce room later, so after a part it tries at once. */
    wait->news += sent > 0;
    COUNT(socket_waits_carried);
    long result = waiting_run(wait);
    if (wait->progress)
        result = (long)wait->progress;
    else if (result == NOW_AT_HOME)
        result = as_interrupted(waiting_pass(call), timeout == FOREVER);
    waiting_end();
    return result == NOT_YET ? -EAGAIN : result;
}

long carried_send(const struct call *call) {
    int fd = (int)call->arg[0];
    int flags = call_message_flags(call);
    const struct readiness *readiness = &descriptor_find(fd)->readiness;
    const struct connection *connection = private_connection(fd);
    struct message message;
    if ((flags & MSG_DONTWAIT) || (connection && connection->nonblocking))
        return fuse_call(call);
    if ((flags & ~PLAIN_FLAGS) || LOAD(uses_odd_options) || !message_make(&message, call))
        return is_nonblocking(fd) ? fuse_call(call) : NOT_CARRIED;
    uint64_t news = LOAD(readiness->news);
    long result = fuse_call(&message.call);
    bool is_short = result > 0 && (size_t)result < message.size;
    if (LIKELY(result != -EAGAIN && !is_short) || is_nonblocking(fd))
        return result;
    /* A datagram may wait for its receiver, of which this socket gets no news. */
    if (readiness->class != CLASS_STREAM)
        return is_short ? result : NOT_CARRIED;
    return send_rest(call, &message, is_short ? result : 0, news);
}
