#include "fuse/sockets/accept.h"

#include "fuse/sockets/connections.h"
#include "process/process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

/* What a new connection can take for certain, unless its listener has a smaller buffer. */
#define FIRST_ROOM 16384

THREAD_LOCAL uint8_t accepts_since_wait;

/* How often lately the first, second or a later accept after a wait has found nothing. */
static THREAD_LOCAL uint8_t empty_confidence[3];

static int option_of(int fd, int level, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    long result = SYS(getsockopt, fd, level, name, &value, &size);
    return result ? -1 : value;
}

/* These are inherited from the listener, so one of its connections speaks for all. */
static bool is_plain_tcp(int fd) {
    return option_of(fd, SOL_SOCKET, SO_PROTOCOL) == IPPROTO_TCP &&
           !option_of(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT) &&
           !option_of(fd, IPPROTO_TCP, TCP_CORK) && !option_of(fd, IPPROTO_TCP, TCP_ULP) &&
           !option_of(fd, SOL_SOCKET, SO_TIMESTAMPING);
}

static void learn_listener(int listener, int fd) {
    struct descriptor *entry = descriptor_make(listener);
    if (!entry)
        return;
    bool plain = is_plain_tcp(fd);
    if (plain) {
        int size = option_of(fd, SOL_SOCKET, SO_SNDBUF);
        entry->first_room = SMALLER(size, FIRST_ROOM);
    }
    STORE(entry->kind, plain ? KIND_LISTENER : KIND_SPECIAL_LISTENER);
}

/* An accept makes a socket and a file before it looks at the queue, so asking first is cheaper.
 * Other processes share the listener, and may have made it a blocking one. */
static bool would_find_nothing(const struct call *call) {
    struct pollfd listener = {.fd = (int)call->arg[0], .events = POLLIN};
    const struct timespec at_once = {0};
    if (call->number == SYS_accept4 && ((int)call->arg[3] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)))
        return false;
    if (SYS(ppoll, &listener, 1, &at_once) || !(SYS(fcntl, listener.fd, F_GETFL) & O_NONBLOCK))
        return false;
    /* With no number free, the answer is EMFILE. */
    long vacant = SYS(fcntl, listener.fd, F_DUPFD_CLOEXEC, 0);
    return vacant >= 0 && !SYS(close, vacant);
}

static long accept_or_skip(const struct call *call) {
    uint8_t *confidence =
        &empty_confidence[SMALLER(accepts_since_wait, LENGTH(empty_confidence) - 1)];
    bool skips = *confidence >= HISTORY_ENOUGH &&
                 descriptor_kind((int)call->arg[0]) == KIND_LISTENER && ENABLED(input) &&
                 process_accelerates() && would_find_nothing(call);
    COUNT_MANY(accepts_skipped, skips);
    long fd = skips ? -EAGAIN : call_pass(call);
    history_learn(confidence, fd == -EAGAIN);
    accepts_since_wait += fd >= 0 && accepts_since_wait < UINT8_MAX;
    return fd;
}

long accept_call(const struct call *call) {
    /* Read first: a fork by another thread may share the socket before it is registered. */
    uint32_t generation = LOAD(connection_generation);
    uint32_t doubt = LOAD(connection_doubt);
    int listener = (int)call->arg[0];
    long fd = accept_or_skip(call);
    /* Another thread may have installed a filter meanwhile. */
    if (fd < 0 || LOAD(control.reason))
        return fd;
    if (descriptor_kind(listener) == KIND_UNKNOWN || descriptor_kind(listener) == KIND_STREAM)
        learn_listener(listener, (int)fd);
    descriptor_forget((int)fd);
    struct descriptor *entry =
        descriptor_kind(listener) == KIND_LISTENER ? descriptor_make((int)fd) : NULL;
    if (!entry)
        return fd;

    struct executor *owner = connection_lock(&entry->connection);
    entry->connection = (struct connection){
        .owner = entry->connection.owner,
        .epoll_fd = -1,
        .room = descriptor_find(listener)->first_room,
        .generation = generation,
        .doubt = doubt,

        .nonblocking = call->number == SYS_accept4 && (call->arg[3] & SOCK_NONBLOCK),
    };
    STORE(entry->kind, KIND_CONNECTION);
    lock_release(&owner->lock);
    return fd;
}
