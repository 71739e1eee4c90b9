/* Whether a connection is this process's alone, and how it ends. */
#pragma once

#include "fuse/sockets/executor.h"
#include "process/process.h"

/* A connection is holdable while its generation is this one. Raising it disowns them all. */
extern uint32_t connection_generation;

/* Raised when the program may have learned that some connection has failed. Sends on that one must
 * then fail too, so each is inspected before it is next held. */
extern uint32_t connection_doubt;

static inline bool connection_holdable(const struct connection *connection) {
    return LOAD(connection->generation) == LOAD(connection_generation);
}

/* call_pass. On a socket, read and write do what recv and send do, after a way through the file
 * layer. They differ for no bytes, and in what they add to /proc/PID/io. */
static ALWAYS_INLINE long connection_pass(const struct call *call) {
    struct call shorter = *call;
    if ((call->number == SYS_read || call->number == SYS_write) && call->arg[2] > 0 &&
        process_accelerates())
        shorter = (struct call){call->number == SYS_read ? SYS_recvfrom : SYS_sendto,
                                {call->arg[0], call->arg[1], call->arg[2]}};
    return call_pass(&shorter);
}

/* Before the descriptor's number is closed or replaced. True if the socket is then fit for nothing
 * else. */
bool descriptor_forget(int fd);

/* Before the socket gets a second descriptor, or changes in a way that Ferry does not follow. */
void connection_disown(int fd);

long connection_shutdown(const struct call *call, struct connection *connection);

/* Before any other call on it. */
void connection_touch(struct connection *connection);
