#include "fuse/sockets/trouble.h"

#include "control/host.h"
#include "fuse/sockets/faults.h"
#include "process/log.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>

#define USUAL_BUFFER_LIMIT 212992
#define SETTLE_NS (5 * SECOND)
#define ORPHAN_STALL_NS (120 * SECOND) /* about when the kernel gives up on its own orphans */

struct backlog {
    long length;
    long sent;
    long stalled_since;
    int flags;
    bool then_shutdown;
    bool orphan; /* its descriptor is Ferry's, and is closed at the end */
    char bytes[];
};

int troubled_connections;

static void update_mark(struct connection *connection, int fd) {
    bool troubled = connection->backlog || connection->error;
    if (troubled == connection->troubled)
        return;
    uint64_t *marks = descriptor_chunks[fd / DESCRIPTORS_PER_CHUNK]->troubled;
    __atomic_xor_fetch(&marks[fd % DESCRIPTORS_PER_CHUNK / 64], UINT64_C(1) << fd % 64,
                       __ATOMIC_RELEASE);
    __atomic_add_fetch(&troubled_connections, troubled ? 1 : -1, __ATOMIC_RELEASE);
    STORE(connection->troubled, troubled);
}

int trouble_next(int fd) {
    for (; (unsigned)fd < LOAD(descriptor_limit); fd = (fd | 63) + 1) {
        struct descriptor_chunk *chunk = LOAD(descriptor_chunks[fd / DESCRIPTORS_PER_CHUNK]);
        uint64_t marks =
            chunk ? LOAD(chunk->troubled[fd % DESCRIPTORS_PER_CHUNK / 64]) >> fd % 64 : 0;
        if (marks)
            return fd + __builtin_ctzll(marks);
    }
    return -1;
}

void trouble_rearm(const struct connection *connection, int fd) {
    if (connection->epoll_fd >= 0)
        SYS(epoll_ctl, connection->epoll_fd, EPOLL_CTL_MOD, fd, &connection->watch);
}

static void disconnect(int fd) {
    const struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    SYS(connect, fd, &nowhere, sizeof nowhere);
}

/* Unlike a close, tells the peer that the stream was cut. */
static void reset(int fd) {
    disconnect(fd);
    log_descriptor(fd, "reset, as its held output could not be sent; errno ", ECONNRESET);
}

static void keep_error(struct connection *connection, int fd, int error) {
    COUNT(deferred_errors);
    log_descriptor(fd, "kept for the program, from a flush: errno ", error);
    connection->error = error;
    STORE(connection->generation, 0);
    /* The program may have used up the edge of the failure before it sent. */
    if ((connection->watch.events & (EPOLLET | EPOLLONESHOT)) == EPOLLET)
        trouble_rearm(connection, fd);
}

static void end_backlog(struct connection *connection, int fd) {
    struct backlog *backlog = connection->backlog;
    bool orphan = backlog->orphan;
    if (backlog->then_shutdown)
        SYS(shutdown, fd, SHUT_WR);
    pages_unmap(backlog, sizeof *backlog + backlog->length);
    connection->backlog = NULL;
    if (orphan)
        connection->error = 0;
    update_mark(connection, fd);
    if (orphan)
        descriptor_close_own(fd);
}

static bool is_lack_of_room(long result) {
    return result == -EAGAIN || result == -ENOMEM || result == -ENOBUFS;
}

bool trouble_drain(struct connection *connection, int fd) {
    struct backlog *backlog = connection->backlog;
    if (!backlog)
        return true;
    /* Stop only at a refusal: that is what makes the kernel announce room later. */
    while (backlog->sent < backlog->length) {
        long sent = SYS(sendto, fd, backlog->bytes + backlog->sent, backlog->length - backlog->sent,
                        backlog->flags);
        if (is_lack_of_room(sent))
            return false;
        if (sent < 0) {
            keep_error(connection, fd, (int)-sent);
            break;
        }
        backlog->sent += sent;
        backlog->stalled_since = 0;
    }
    end_backlog(connection, fd);
    return true;
}

void trouble_begin(const struct entry *entry, const char *bytes, long result) {
    struct connection *connection = entry->connection;
    STORE(connection->room, 0);
    if (result < 0 && !is_lack_of_room(result)) {
        keep_error(connection, entry->fd, (int)-result);
        update_mark(connection, entry->fd);
        return;
    }
    long sent = result < 0 ? 0 : result;
    long length = entry->length - sent;
    COUNT(short_flushes);
    log_descriptor(entry->fd, "flush cut short; bytes kept: ", length);
    struct backlog *backlog = pages_map(sizeof *backlog + length);
    if (!backlog) {
        reset(entry->fd);
        STORE(connection->generation, 0);
        return;
    }
    backlog->length = length;
    backlog->flags = MSG_DONTWAIT | MSG_NOSIGNAL | (entry->more ? MSG_MORE : 0);
    arch_copy(backlog->bytes, bytes + sent, length);
    connection->backlog = backlog;
    update_mark(connection, entry->fd);
    trouble_drain(connection, entry->fd);
}

int trouble_take_error(struct connection *connection, int fd) {
    int error = connection->error;
    connection->error = 0;
    update_mark(connection, fd);
    return error;
}

void trouble_put_back(struct connection *connection, int fd, int error) {
    struct executor *owner = connection_lock(connection);
    keep_error(connection, fd, error);
    update_mark(connection, fd);
    lock_release(&owner->lock);
}

int trouble_backlog_bytes(const struct connection *connection) {
    const struct backlog *backlog = connection->backlog;
    return backlog ? (int)(backlog->length - backlog->sent) : 0;
}

bool trouble_is_shut(const struct connection *connection) {
    return connection->backlog && connection->backlog->then_shutdown;
}

/* Lets the kernel take the backlog after all, unless memory is what it lacks. */
static bool drain_into_larger_buffer(struct connection *connection, int fd) {
    int size = 0;
    int locks = 0;
    socklen_t length = sizeof size;
    if (SYS(getsockopt, fd, SOL_SOCKET, SO_SNDBUF, &size, &length) ||
        SYS(getsockopt, fd, SOL_SOCKET, SO_BUF_LOCK, &locks, &length))
        return false;
    /* The kernel doubles what it is given, up to a limit that a buffer can outgrow by itself. */
    if (size / 2 >= host_number("/proc/sys/net/core/wmem_max", USUAL_BUFFER_LIMIT))
        return false;
    int larger = size + (int)ARENA_BYTES;
    size /= 2;
    bool orphan = connection->backlog->orphan;
    SYS(setsockopt, fd, SOL_SOCKET, SO_SNDBUF, &larger, length);
    bool drained = trouble_drain(connection, fd);
    if (!drained || !orphan) {
        SYS(setsockopt, fd, SOL_SOCKET, SO_SNDBUF, &size, length);
        SYS(setsockopt, fd, SOL_SOCKET, SO_BUF_LOCK, &locks, length);
    }
    return drained;
}

bool trouble_defer_shutdown(struct connection *connection, int fd) {
    if (trouble_drain(connection, fd) ||
        (!faults_deny_buffers() && drain_into_larger_buffer(connection, fd)))
        return false;
    connection->backlog->then_shutdown = true;
    return true;
}

static void settle(struct connection *connection, int fd, bool may_grow_buffer, long deadline) {
    if (trouble_drain(connection, fd) ||
        (may_grow_buffer && drain_into_larger_buffer(connection, fd)))
        return;
    while (!trouble_drain(connection, fd)) {
        if (monotonic_ns() > deadline) {
            reset(fd);
            STORE(connection->generation, 0);
            end_backlog(connection, fd);
            return;
        }
        sleep_ns(MILLISECOND);
    }
}

void trouble_orphan(struct connection *connection, int fd) {
    struct linger linger = {0};
    socklen_t size = sizeof linger;
    if (!trouble_drain(connection, fd))
        SYS(getsockopt, fd, SOL_SOCKET, SO_LINGER, &linger, &size);
    int copy = connection->backlog && !linger.l_onoff ? descriptor_hide_copy(fd, 0) : -1;
    if (copy >= 0) {
        /* The copy would keep the registration alive. */
        if (connection->epoll_fd >= 0)
            SYS(epoll_ctl, connection->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
        /* Nobody else looks at the copy before it is marked. */
        struct connection *orphan = &descriptor_find(copy)->connection;
        *orphan = (struct connection){
            .owner = connection->owner, .backlog = connection->backlog, .epoll_fd = -1};
        orphan->backlog->orphan = true;
        connection->backlog = NULL;
        update_mark(orphan, copy);
    } else if (connection->backlog) {
        settle(connection, fd, true,
               monotonic_ns() + (linger.l_onoff ? linger.l_linger * SECOND : SETTLE_NS));
    }
    trouble_take_error(connection, fd);
}

/* Waits as a blocking send would. Returns 0 if there may be room now. */
static long wait_for_room(int fd) {
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    SYS(getsockopt, fd, SOL_SOCKET, SO_SNDTIMEO, &limit, &size);
    bool limited = limit.tv_sec || limit.tv_usec;
    struct timespec time = {limit.tv_sec, limit.tv_usec * 1000};
    struct pollfd watched = {.fd = fd, .events = POLLOUT};
    long ready =
        call_pass(&(struct call){SYS_ppoll, {(long)&watched, 1, limited ? (long)&time : 0}});
    if (ready == -EINTR && !limited && parking.restarts)
        return CALL_RESTART;
    return ready == 0 ? -EAGAIN : SMALLER(ready, 0);
}

long trouble_before_send(struct connection *connection, int fd, int flags, bool needs_room) {
    for (;;) {
        struct executor *owner = connection_lock(connection);
        bool drained = trouble_drain(connection, fd);
        bool shut = trouble_is_shut(connection);
        int error = trouble_take_error(connection, fd);
        bool nonblocking = connection->nonblocking || (flags & MSG_DONTWAIT);
        lock_release(&owner->lock);
        /* The kernel gives EPIPE again by itself, with its signal. */
        if (drained || (!shut && !needs_room))
            return error == EPIPE ? 0 : -error;
        if (shut && !(flags & MSG_NOSIGNAL))
            signal_self(SIGPIPE);
        long result = shut ? -EPIPE : nonblocking ? -EAGAIN : wait_for_room(fd);
        if (result)
            return result;
    }
}

bool trouble_drain_all(void) {
    bool drained = true;
    for (int fd = 0; any_trouble() && (fd = trouble_next(fd)) >= 0; fd++) {
        struct connection *connection = &descriptor_find(fd)->connection;
        struct executor *owner = connection_lock(connection);
        if (!trouble_drain(connection, fd)) {
            struct backlog *backlog = connection->backlog;
            drained = false;
            if (backlog->orphan && !backlog->stalled_since)
                backlog->stalled_since = monotonic_ns();
            if (backlog->orphan && monotonic_ns() - backlog->stalled_since > ORPHAN_STALL_NS)
                settle(connection, fd, false, 0);
        }
        lock_release(&owner->lock);
    }
    return drained;
}

static void lock_and_settle(int fd, bool may_grow_buffer, bool hands_over, long deadline) {
    struct connection *connection = &descriptor_find(fd)->connection;
    struct executor *owner = connection_lock(connection);
    settle(connection, fd, may_grow_buffer, deadline);
    /* Others cannot be told of a kept error. This way they read ENOTCONN, not an end of file. */
    if (hands_over && connection->error && connection->error != EPIPE)
        disconnect(fd);
    lock_release(&owner->lock);
}

void trouble_settle(int fd) {
    if (LOAD(descriptor_find(fd)->connection.troubled))
        lock_and_settle(fd, true, true, monotonic_ns() + SETTLE_NS);
}

void trouble_settle_all(bool may_grow_buffers, bool hands_over) {
    long deadline = any_trouble() ? monotonic_ns() + SETTLE_NS : 0;
    for (int fd = 0; any_trouble() && (fd = trouble_next(fd)) >= 0; fd++)
        lock_and_settle(fd, may_grow_buffers, hands_over, deadline);
}
