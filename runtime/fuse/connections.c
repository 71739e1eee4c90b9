#include "fuse/connections.h"

#include "fuse/send.h"
#include "fuse/trouble.h"
#include "process/process.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

uint32_t connection_generation = 1;
uint32_t connection_doubt = 1;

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

long connections_accept(const struct call *call) {
    /* Read first: a fork by another thread may share the socket before it is registered. */
    uint32_t generation = LOAD(connection_generation);
    uint32_t doubt = LOAD(connection_doubt);
    int listener = (int)call->arg[0];
    long fd = call_pass(call);
    /* Another thread may have installed a filter meanwhile. */
    if (fd < 0 || LOAD(control.reason))
        return fd;
    enum descriptor_kind kind = descriptor_kind(listener);
    if (kind == KIND_UNKNOWN) {
        kind = is_plain_tcp((int)fd) ? KIND_LISTENER : KIND_SPECIAL_LISTENER;
        descriptor_set_kind(listener, kind);
    }
    descriptor_forget((int)fd);
    struct descriptor *entry = kind == KIND_LISTENER ? descriptor_make((int)fd) : NULL;
    if (!entry)
        return fd;
    struct executor *owner = connection_lock(&entry->connection);
    entry->connection = (struct connection){
        .owner = entry->connection.owner,
        .epoll_fd = -1,
        .generation = generation,
        .doubt = doubt,
        .nonblocking = call->number == SYS_accept4 && (call->arg[3] & SOCK_NONBLOCK),
    };
    STORE(entry->kind, KIND_CONNECTION);
    lock_release(&owner->lock);
    return fd;
}

/* Returns the locked owner, with nothing held and nothing to be held any more. */
static struct executor *stop_holding(struct connection *connection) {
    struct executor *owner = connection_lock(connection);
    if (connection->held)
        executor_flush_locked(owner);
    STORE(connection->generation, 0);
    return owner;
}

bool descriptor_forget(int fd) {
    struct connection *connection = connection_of(fd);
    bool changed = false;
    if (connection) {
        changed = send_uncork_for_close(connection);
        struct executor *owner = stop_holding(connection);
        changed |= connection->troubled;
        if (connection->troubled)
            trouble_orphan(connection, fd);
        lock_release(&owner->lock);
    }
    descriptor_set_kind(fd, KIND_UNKNOWN);
    return changed;
}

void connection_disown(int fd) {
    struct connection *connection = connection_of(fd);
    if (connection) {
        lock_release(&stop_holding(connection)->lock);
        trouble_settle(fd);
    }
}

void connection_touch(struct connection *connection) {
    connection_flush(connection);
    STORE(connection->doubt, 0);
}

static int receive_flags(const struct call *call) {
    if (call->number == SYS_recvmsg)
        return (int)call->arg[2];
    return call->number == SYS_recvfrom || call->number == SYS_recvmmsg ? (int)call->arg[3] : 0;
}

/* After a flush has used up the socket's error, the kernel gives a plain end of file. */
static long receive_failed(const struct call *call, struct connection *connection, long result) {
    struct executor *owner = connection_lock(connection);
    STORE(connection->doubt, 0);
    bool asked_for_nothing =
        (call->number == SYS_read || call->number == SYS_recvfrom) && !call->arg[2];
    /* EPIPE means that the peer had ended its stream in good order. */
    if ((result == 0 || result == -ENOTCONN) && connection->error && connection->error != EPIPE &&
        !asked_for_nothing)
        result = -trouble_take_error(connection, (int)call->arg[0]);
    lock_release(&owner->lock);
    return result;
}

long connection_receive(const struct call *call, struct connection *connection) {
    if (own_executor && own_executor->history.socket == connection)
        history_interrupt(&own_executor->history);
    if (holds_output() && !connection->nonblocking && !(receive_flags(call) & MSG_DONTWAIT))
        flush_own();
    /* The peer may be waiting for the reply, and the program polling for its answer. */
    connection_flush(connection);
    long result = call_pass(call);
    if (LIKELY(result > 0 || result == -EAGAIN || result == CALL_RESTART))
        return result;
    return receive_failed(call, connection, result);
}

/* Options that change nothing about what a send does with its bytes. */
static bool is_harmless(int level, int name) {
    if (level == SOL_SOCKET)
        return name == SO_KEEPALIVE || name == SO_LINGER || name == SO_RCVBUF ||
               name == SO_SNDBUF || name == SO_RCVTIMEO || name == SO_SNDTIMEO ||
               name == SO_RCVLOWAT || name == SO_REUSEADDR || name == SO_OOBINLINE ||
               name == SO_PRIORITY;
    if (level == IPPROTO_TCP)
        return name == TCP_NODELAY || name == TCP_CORK || name == TCP_QUICKACK ||
               name == TCP_KEEPIDLE || name == TCP_KEEPINTVL || name == TCP_KEEPCNT ||
               name == TCP_USER_TIMEOUT || name == TCP_CONGESTION;
    return (level == IPPROTO_IP && name == IP_TOS) ||
           (level == IPPROTO_IPV6 && name == IPV6_TCLASS);
}

long connection_set_option(const struct call *call, struct connection *connection) {
    int fd = (int)call->arg[0];
    int level = (int)call->arg[1];
    int name = (int)call->arg[2];
    int value = 0;
    bool is_cork = level == IPPROTO_TCP && name == TCP_CORK &&
                   (int)call->arg[4] >= (int)sizeof value && FETCH(value, call->arg[3]);
    if (is_cork && (value ? send_cork(connection, fd) : send_uncork(connection)))
        return 0;
    flush_own();
    if (!is_harmless(level, name))
        connection_disown(fd);
    connection_flush(connection);
    long result = call_pass(call);
    if (result == 0 && is_cork)
        connection->corked = connection->kernel_corked = value;
    if (level == SOL_SOCKET && name == SO_SNDBUF)
        connection->room = 0;
    return result;
}

long connection_get_option(const struct call *call, struct connection *connection) {
    connection_touch(connection);
    long result = call_pass(call);
    if (result == 0 && (int)call->arg[1] == SOL_SOCKET && (int)call->arg[2] == SO_ERROR) {
        struct executor *owner = connection_lock(connection);
        int error = trouble_take_error(connection, (int)call->arg[0]);
        lock_release(&owner->lock);
        if (error)
            guarded_copy((void *)call->arg[3], &error, *(socklen_t *)call->arg[4]);
    }
    return result;
}

long connection_shutdown(const struct call *call, struct connection *connection) {
    int fd = (int)call->arg[0];
    int how = (int)call->arg[1];
    flush_own();
    struct executor *owner = stop_holding(connection);
    bool deferred = (how == SHUT_WR || how == SHUT_RDWR) && trouble_defer_shutdown(connection, fd);
    lock_release(&owner->lock);
    if (deferred)
        return how == SHUT_RDWR ? SYS(shutdown, fd, SHUT_RD) : 0;
    return call_pass(call);
}

long connection_control(const struct call *call, struct connection *connection) {
    bool is_fcntl = call->number == SYS_fcntl;
    unsigned command = (unsigned)call->arg[1];
    if (is_fcntl && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))
        connection_disown((int)call->arg[0]);
    connection_flush(connection);
    long result = call_pass(call);
    if (result != 0)
        return result;
    if (is_fcntl && command == F_SETFL)
        connection->nonblocking = call->arg[2] & O_NONBLOCK;
    if (!is_fcntl && command == FIONBIO)
        connection->nonblocking = *(const int *)call->arg[2];
    if (!is_fcntl && (command == SIOCOUTQ || command == SIOCOUTQNSD) &&
        LOAD(connection->troubled)) {
        struct executor *owner = connection_lock(connection);
        *(int *)call->arg[2] += trouble_backlog_bytes(connection);
        lock_release(&owner->lock);
    }
    return result;
}

long connection_watch(const struct call *call, struct connection *connection) {
    int epoll_fd = (int)call->arg[0];
    int fd = (int)call->arg[2];
    bool removes = (int)call->arg[1] == EPOLL_CTL_DEL;
    struct epoll_event watch = {0};
    if (!removes && !FETCH(watch, call->arg[3]))
        return call_pass(call);
    /* Ferry follows one registration, which it needs to report errors and to close in time. */
    if (connection->epoll_fd >= 0 && connection->epoll_fd != epoll_fd)
        connection_disown(fd);

    /* Under the lock, so that a flush cannot put the old registration back. That had better be this
     * thread's lock than the one that all unowned connections share. */
    if (!LOAD(connection->owner) && executor_own()) {
        connection_claim(connection, own_executor);
        lock_release(&own_executor->lock);
    }
    struct executor *owner = connection_lock(connection);
    long result = call_now(call);
    if (result == 0) {
        connection->epoll_fd = removes ? -1 : epoll_fd;
        connection->watch = watch;
    }
    lock_release(&owner->lock);
    return result;
}
