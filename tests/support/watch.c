#include "support/watch.h"

#include "support/clock.h"

#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

struct watch watch_open(enum waiter waiter, int descriptor, int events) {
    struct watch watch = {
        .waiter = waiter, .descriptor = descriptor, .events = events, .epoll = -1};
    if (waiter == BY_EPOLL || waiter == BY_EDGE_EPOLL) {
        struct epoll_event event = {.events = events | (waiter == BY_EDGE_EPOLL ? EPOLLET : 0),
                                    .data.u64 = ~(uint64_t)descriptor};
        watch.epoll = MUST(epoll_create1(0));
        MUST(epoll_ctl(watch.epoll, EPOLL_CTL_ADD, descriptor, &event));
    }
    return watch;
}

void watch_close(const struct watch *watch) {
    if (watch->epoll >= 0)
        MUST(close(watch->epoll));
}

static int wait_by_poll(const struct watch *watch, int timeout_ms) {
    struct pollfd entry = {.fd = watch->descriptor, .events = (short)watch->events};
    struct timespec timeout = timespec_of_us(timeout_ms * 1000L);
    int ready = watch->mask ? ppoll(&entry, 1, &timeout, watch->mask) : poll(&entry, 1, timeout_ms);
    if (ready < 0)
        return -1;
    CHECK_EQUAL(ready, entry.revents != 0);
    return entry.revents;
}

static int wait_by_select(const struct watch *watch, int timeout_ms) {
    fd_set readable;
    fd_set writable;
    FD_ZERO(&readable);
    FD_ZERO(&writable);
    if (watch->events & POLLIN)
        FD_SET(watch->descriptor, &readable);
    if (watch->events & POLLOUT)
        FD_SET(watch->descriptor, &writable);
    struct timespec timeout = timespec_of_us(timeout_ms * 1000L);
    struct timeval coarse = {timeout.tv_sec, timeout.tv_nsec / 1000};
    int limit = watch->descriptor + 1;
    int ready = watch->mask ? pselect(limit, &readable, &writable, NULL, &timeout, watch->mask)
                            : select(limit, &readable, &writable, NULL, &coarse);
    if (ready < 0)
        return -1;
    int events = (FD_ISSET(watch->descriptor, &readable) ? POLLIN : 0) |
                 (FD_ISSET(watch->descriptor, &writable) ? POLLOUT : 0);
    CHECK_EQUAL(ready, __builtin_popcount(events));
    return events;
}

static int wait_by_epoll(const struct watch *watch, int timeout_ms) {
    struct epoll_event events[2];
    int ready = watch->mask ? epoll_pwait(watch->epoll, events, 2, timeout_ms, watch->mask)
                            : epoll_wait(watch->epoll, events, 2, timeout_ms);
    if (ready <= 0)
        return ready;
    CHECK_EQUAL(ready, 1);
    CHECK_EQUAL(~events[0].data.u64, watch->descriptor);
    return (int)events[0].events;
}

int watch_wait(const struct watch *watch, int timeout_ms) {
    if (watch->waiter == BY_POLL)
        return wait_by_poll(watch, timeout_ms);
    if (watch->waiter == BY_SELECT)
        return wait_by_select(watch, timeout_ms);
    return wait_by_epoll(watch, timeout_ms);
}

int wait_once(enum waiter waiter, int descriptor, int events, int timeout_ms) {
    struct watch watch = watch_open(waiter, descriptor, events);
    int found = MUST(watch_wait(&watch, timeout_ms));
    watch_close(&watch);
    return found;
}
