/* One interface to the ways of waiting for a descriptor. Events are poll's. */
#pragma once

#include <poll.h>
#include <signal.h>

enum waiter { BY_POLL, BY_SELECT, BY_EPOLL, BY_EDGE_EPOLL, WAITER_COUNT };

struct watch {
    enum waiter waiter;
    int descriptor;
    int events;
    int epoll;
    const sigset_t *mask; /* if set, the wait is ppoll, pselect or epoll_pwait */
};

struct watch watch_open(enum waiter waiter, int descriptor, int events);
void watch_close(const struct watch *watch);

/* Returns the events, 0 after the time is up, or -1. select knows only POLLIN and POLLOUT. */
int watch_wait(const struct watch *watch, int timeout_ms);

/* Opens a watch, waits and closes it. */
int wait_once(enum waiter waiter, int descriptor, int events, int timeout_ms);
