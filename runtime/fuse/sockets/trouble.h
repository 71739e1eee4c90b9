/*
 * What a flush leaves behind when the kernel does not take all of it: an error to report, or a
 * backlog to send later. The program believes that those bytes are sent.
 */
#pragma once

#include "fuse/sockets/executor.h"

extern int troubled_connections;

static inline bool any_trouble(void) {
    return UNLIKELY(LOAD(troubled_connections));
}

/* The first troubled descriptor from `fd` on, or -1. */
int trouble_next(int fd);

/* With the lock, after a flush of `entry` gave `result`. */
void trouble_begin(const struct entry *entry, const char *bytes, long result);

/* With the lock: the kept error, which is then forgotten; or 0. */
int trouble_take_error(struct connection *connection, int fd);

/* Keeps an error that a send of Ferry's own has used up. */
void trouble_put_back(struct connection *connection, int fd, int error);

/* With the lock: sends what it can of the backlog. True if none is left. */
bool trouble_drain(struct connection *connection, int fd);

/* With the lock: the connection's descriptor is about to be closed. Its backlog lives on. */
void trouble_orphan(struct connection *connection, int fd);

/* With the lock: shuts the sending side once the backlog has left. False if there is none. */
bool trouble_defer_shutdown(struct connection *connection, int fd);

/* With the lock. */
bool trouble_is_shut(const struct connection *connection);
int trouble_backlog_bytes(const struct connection *connection);

/* With the lock: makes an edge-triggered or one-shot registration look at the socket again. */
void trouble_rearm(const struct connection *connection, int fd);

/* Before a send of the program's: 0 if it may go ahead, or else its result. */
long trouble_before_send(struct connection *connection, int fd, int flags, bool needs_room);

/* Drains every backlog without blocking. True if none is left. */
bool trouble_drain_all(void);

/* Ends a backlog now: by a larger send buffer, a bounded wait, or else a reset. For sockets that
 * are handed over, or that Ferry will no longer watch, it also makes a kept error visible. */
void trouble_settle(int fd);
void trouble_settle_all(bool may_grow_buffers, bool hands_over);
