/* Follows each connection's epoll registration, and drops changes that change nothing. */
#pragma once

#include "fuse/sockets/executor.h"

/* A change that the kernel has not been told yet, in the hope that the next one undoes it. There is
 * one only while the process has one thread and the epoll set is its own, so nobody can look. */
extern struct deferred_watch {
    struct connection *connection; /* NULL if there is none */
    int fd;
    bool removed;
    struct epoll_event wanted;
} deferred_watch;

/* Tells the kernel. Even a close needs that: a reader of /proc can keep the socket alive. */
void watch_apply(void);

long watch_create(const struct call *call);
long watch_change(const struct call *call);

/* Whether the program's next wait will report the connection for as long as it has input. */
bool watch_is_level_triggered(const struct connection *connection);
