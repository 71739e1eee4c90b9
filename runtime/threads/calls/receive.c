#include "calls/calls.h"
#include "fuse/fuse.h"
#include "threads/calls/carried.h"
#include "threads/calls/classes.h"
#include "threads/calls/message.h"
#include "threads/thread.h"
#include "threads/waiting.h"

#include <sys/ioctl.h>

#define PLAIN_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_CMSG_CLOEXEC)

/* Makes a receive that cannot block, and notes if it has left the socket empty. */
static ALWAYS_INLINE long receive_now(const struct call *call, uint64_t news) {
    int fd = (int)call->arg[0];
    long result = waiting_pass(call);
    bool is_short = result > 0 && result < call->arg[2] &&
                    (call->number == SYS_read || call->number == SYS_recvfrom) &&
                    private_connection(fd);
    if ((result == -EAGAIN || is_short) && !(call_message_flags(call) & ~PLAIN_FLAGS) &&
        own_thread->kept_file < 0)
        note_quiet(&descriptor_find(fd)->readiness, news);
    return result;
}

static long attempt(struct wait *wait) {
    long result = receive_now(wait->call, wait->news);
    if (result != -EAGAIN)
        return result;
    /* Only a call that would block sees that a datagram socket is shut down. */
    const struct readiness *readiness = &descriptor_find(wait->watched->fd)->readiness;
    return readiness->class != CLASS_STREAM && LOAD(readiness->eventful) ? NOW_AT_HOME : NOT_YET;
}

/* MSG_WAITALL. What is read cannot be put back, so a part is left for the kernel to complete. */
static long attempt_whole(struct wait *wait) {
    const struct message *message = (const struct message *)wait->call;
    int fd = wait->watched->fd;
    int waiting = 0;
    if (SYS(ioctl, waiting_file(fd), FIONREAD, &waiting) ||
        LOAD(descriptor_find(fd)->readiness.eventful))
        return NOW_AT_HOME;
    return !waiting ? NOT_YET : (size_t)waiting >= message->size ? attempt(wait) : NOW_AT_HOME;
}

long carried_receive(const struct call *call) {
    int fd = (int)call->arg[0];
    int flags = call_message_flags(call);
    const struct readiness *readiness = &descriptor_find(fd)->readiness;
    const struct connection *connection = private_connection(fd);
    uint64_t news = LOAD(readiness->news);
    struct message message;
    if (flags & MSG_OOB)
        return NOT_CARRIED;
    if ((flags & MSG_DONTWAIT) || (connection && connection->nonblocking))
        return receive_now(call, news);
    if ((flags & ~(PLAIN_FLAGS | MSG_PEEK | MSG_TRUNC | (connection ? MSG_WAITALL : 0))) ||
        LOAD(uses_odd_options) || !message_make(&message, call))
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
        return result == NOW_AT_HOME ? NOT_CARRIED : result;
    if (is_nonblocking(fd))
        return -EAGAIN;
    COUNT(socket_waits_carried);
    wait.deadline = deadline_after(socket_timeout(fd, false));
    wait.goes_on_at_home = wait.deadline != FOREVER;
    result = waiting_run(&wait);
    if (UNLIKELY(result == NOW_AT_HOME))
        result = as_interrupted(waiting_pass(call), wait.deadline == FOREVER);
    waiting_end();
    return result == NOT_YET ? -EAGAIN : result;
}
