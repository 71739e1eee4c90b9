#include "calls/calls.h"
#include "fuse/fuse.h"
#include "threads/calls/carried.h"
#include "threads/calls/classes.h"
#include "threads/calls/message.h"
#include "threads/waiting.h"

#include <sys/ioctl.h>

#define PLAIN_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_CMSG_CLOEXEC)

/* Makes a receive that cannot block, and notes if it has left the socket empty. */
static ALWAYS_INLINE long receive_now(const struct call *call, uint64_t news) {
    int fd = (int)call->arg[0];
    long result = fuse_call(call);
    bool is_short = result > 0 && result < call->arg[2] &&
                    (call->number == SYS_read || call->number == SYS_recvfrom) &&
                    private_connection(fd);
    if ((result == -EAGAIN || is_short) && !(call_message_flags(call) & ~PLAIN_FLAGS))
        note_quiet(&descriptor_find(fd)->readiness, news);
    return result;
}

static long attempt(struct wait *wait) {
    long result = receive_now(wait->call, wait->news);
    return result == -EAGAIN ? NOT_YET : result;
}

/* MSG_WAITALL. What is read cannot be put back, so a part is left for the kernel to complete. */
static long attempt_whole(struct wait *wait) {
    const struct message *message = (const struct message *)wait->call;
    int fd = wait->watched->fd;
    int waiting = 0;
    if (SYS(ioctl, fd, FIONREAD, &waiting) || LOAD(descriptor_find(fd)->readiness.eventful))
        return CALL_RESTART;
    return !waiting ? NOT_YET : (size_t)waiting >= message->size ? attempt(wait) : CALL_RESTART;
}

static long finish_at_home(const struct wait *wait, const struct call *call) {
    long result = wait->deadline == FOREVER ? POLLIN : waiting_poll(wait);
    result = result > 0 ? waiting_pass(wait, call) : result == 0 ? -EAGAIN : result;
    waiting_end(wait);
    return as_interrupted(result, wait->deadline == FOREVER);
}

long carried_receive(const struct call *call) {
    int fd = (int)call->arg[0];
    int flags = call_message_flags(call);
    const struct readiness *readiness = &descriptor_find(fd)->readiness;
    const struct connection *connection = private_connection(fd);
    uint64_t news = LOAD(readiness->news);
    struct message message;
    if ((flags & MSG_DONTWAIT) || (connection && connection->nonblocking))
        return receive_now(call, news);
    if ((flags & ~(PLAIN_FLAGS | MSG_PEEK | MSG_TRUNC | (connection ? MSG_WAITALL : 0))) ||
        LOAD(uses_receive_marks) || !message_make(&message, call))
        return is_nonblocking(fd) ? receive_now(call, news) : NOT_CARRIED;

    struct wait wait = {
        .watched = &(struct pollfd){.fd = fd, .events = POLLIN},
        .count = 1,

        .news = news,
        .keeps_file = true,
        .attempt = flags & MSG_WAITALL ? attempt_whole : attempt,
        .call = &message.call,
    };
    long result = connection && is_quiet(readiness, news) ? NOT_YET : wait.attempt(&wait);
    if (result != NOT_YET)
        return result;
    if (is_nonblocking(fd))
        return -EAGAIN;
    COUNT(socket_waits_carried);
    wait.deadline = deadline_after(socket_timeout(fd, false));
    result = waiting_run(&wait);
    return result == NOW_AT_HOME ? finish_at_home(&wait, call)
           : result == NOT_YET   ? -EAGAIN
                                 : result;
}
