#include "fuse/sockets/wait.h"

#include "calls/calls.h"
#include "calls/timeouts.h"
#include "fuse/sockets/accept.h"
#include "fuse/sockets/connections.h"
#include "fuse/sockets/input.h"
#include "fuse/sockets/send.h"
#include "fuse/sockets/trouble.h"

#include <poll.h>
#include <sys/select.h>

/* poll and epoll give these the same values. */
#define FAILED (POLLERR | POLLHUP)
#define WRITABLE (POLLOUT | POLLWRNORM | POLLWRBAND)

/* The kernel has just written the results, so they can be read. */
static void notice_failures(const struct call *call, long ready) {
    unsigned events = 0;
    if (call_is_poll(call)) {
        const struct pollfd *polled = (const void *)call->arg[0];
        for (unsigned i = 0; i < (unsigned)call->arg[1]; i++)
            events |= polled[i].revents;
    } else if (!call_is_select(call)) {
        const struct epoll_event *reported = (const void *)call->arg[1];
        for (long i = 0; i < ready; i++)
            events |= reported[i].events;
    }
    wait_was_eventful = call_is_select(call) || (events & (FAILED | POLLRDHUP | POLLPRI));
    if (UNLIKELY(events & FAILED))
        __atomic_add_fetch(&connection_doubt, 1, __ATOMIC_RELEASE);
}

static unsigned corrected(const struct connection *connection, unsigned events) {
    if (trouble_is_shut(connection))
        return events | (events & POLLRDHUP ? POLLHUP : 0);
    return (events | (connection->error ? POLLERR : 0)) & ~(connection->backlog ? WRITABLE : 0);
}

/* Corrects the results for one troubled connection, and returns how many are left. */
static long correct(const struct call *call, long ready, const struct connection *connection,
                    int fd) {
    if (call_is_select(call)) {
        unsigned long *writable = (unsigned long *)call->arg[2];
        if (!writable || fd >= (int)call->arg[0] || !connection->backlog)
            return ready;
        ready -= (long)(writable[fd / 64] >> fd % 64 & 1);
        writable[fd / 64] &= ~(1UL << fd % 64);
    } else if (call_is_poll(call)) {
        struct pollfd *polled = (void *)call->arg[0];
        for (unsigned i = 0; i < (unsigned)call->arg[1]; i++) {
            if (polled[i].fd == fd && polled[i].revents) {
                polled[i].revents = (short)corrected(connection, polled[i].revents);
                ready -= !polled[i].revents;
            }
        }
    } else if (connection->epoll_fd == (int)call->arg[0]) {
        struct epoll_event *reported = (void *)call->arg[1];
        for (long i = 0; i < ready; i++) {
            /* Several registrations may carry the same data, but a failed one has hung up. */
            if (reported[i].data.u64 != connection->watch.data.u64 ||
                (connection->error && !(reported[i].events & POLLHUP)))
                continue;
            reported[i].events = corrected(connection, reported[i].events);
            if (!reported[i].events) {
                reported[i] = reported[--ready];
                trouble_rearm(connection, fd);
            }
            break;
        }
    }
    return ready;
}

static long correct_all(const struct call *call, long ready) {
    for (int fd = 0; (fd = trouble_next(fd)) >= 0; fd++) {
        struct connection *connection = connection_of(fd);
        if (!connection)
            continue;
        struct executor *owner = connection_lock(connection);
        trouble_drain(connection, fd);
        ready = correct(call, ready, connection, fd);
        lock_release(&owner->lock);
    }
    return ready;
}

/* select overwrites its sets, which a second round needs again. */
static bool copy_sets(const struct call *call, char *saved, size_t set_bytes, bool restore) {
    for (int i = 1; i <= 3; i++, saved += set_bytes) {
        char *set = (char *)call->arg[i];
        if (set && !guarded_copy(restore ? set : saved, restore ? saved : set, set_bytes))
            return false;
    }
    return true;
}

static long deadline_of(const struct call *call) {
    long timeout = timeout_of(call);
    return timeout == FOREVER || timeout == BAD_TIME ? FOREVER : monotonic_ns() + timeout;
}

/* The kernel knows nothing of backlogs and kept errors. If all that it reports is room on a socket
 * with a backlog, the wait goes on. */
static long wait_in_trouble(const struct call *call) {
    struct call round = *call;
    long deadline = deadline_of(call);
    size_t set_bytes =
        call_is_select(call) && (int)call->arg[0] > 0 ? ((int)call->arg[0] + 63UL) / 64 * 8 : 0;
    char *sets = set_bytes ? pages_map(3 * set_bytes) : NULL;
    bool repeatable = !set_bytes || (sets && copy_sets(call, sets, set_bytes, false));
    long ready = 0;
    for (;;) {
        trouble_drain_all();
        ready = call_pass(&round);
        if (ready <= 0 || !repeatable)
            break;
        ready = correct_all(call, ready);
        if (ready > 0 || monotonic_ns() >= deadline)
            break;
        /* Short of memory, the kernel reports room and still refuses the send. */
        sleep_ns(MILLISECOND / 10);
        if (sets)
            copy_sets(call, sets, set_bytes, true);
        long left = deadline - monotonic_ns();
        if (timeout_is_milliseconds(call) && deadline != FOREVER)
            timeout_set(&round, LARGER(left, 0), NULL);
    }
    if (sets)
        pages_unmap(sets, 3 * set_bytes);
    return ready;
}

/* A signal that came during the flush would natively have found the program waiting. If it only
 * ran its handler and the wait began afresh, the program might never look at what that has set. */
static long interrupted_before_wait(const struct call *call) {
    if (!timeout_is_milliseconds(call) || !timeout_of(call) || call_mask_address(call))
        return CALL_RESTART;
    struct call look = *call;
    timeout_set(&look, 0, NULL);
    long ready = call_now(&look);
    return ready ? ready : -EINTR;
}

long wait_call(const struct call *call) {
    bool flushed = holds_output();
    if (own_executor)
        history_interrupt(&own_executor->history);
    accepts_since_wait = 0;
    send_off_own();
    bool troubled = any_trouble();
    long ready = troubled ? wait_in_trouble(call) : call_pass(call);
    if (UNLIKELY(ready == CALL_RESTART) && flushed && !troubled)
        ready = interrupted_before_wait(call);
    ready_at_last_wait = ready;
    /* The errors of posted sends must show in what it reports. */
    if (UNLIKELY(own_executor && LOAD(own_executor->posted)))
        send_off_own();
    if (ready > 0 && LOAD(descriptor_limit)) {
        /* Another thread's flush may have failed meanwhile. */
        if (!troubled && any_trouble() && !call_is_select(call))
            ready = correct_all(call, ready);
        if (!ready)
            return CALL_RESTART;
        notice_failures(call, ready);
    }
    return ready;
}
