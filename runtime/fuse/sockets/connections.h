/* Whether a connection is this process's alone, and how it ends. */
#pragma once

#include "fuse/sockets/executor.h"

/* A connection is holdable while its generation is this one. Raising it disowns them all. */
extern uint32_t connection_generation;

/* Raised when the program may have learned that some connection has failed. Sends on that one must
 * then fail too, so each is inspected before it is next held. */
extern uint32_t connection_doubt;

static inline bool connection_holdable(const struct connection *connection) {
    return LOAD(connection->generation) == LOAD(connection_generation);
}

/* Before the descriptor's number is closed or replaced. True if the socket is then fit for nothing
 * else. */
bool descriptor_forget(int fd);

/* Before the socket gets a second descriptor, or changes in a way that Ferry does not follow. */
void connection_disown(int fd);

long connection_shutdown(const struct call *call, struct connection *connection);

/* Before any other call on it. */
void connection_touch(struct connection *connection);
