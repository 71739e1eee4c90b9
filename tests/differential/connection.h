/* The server's connections, whose output the peer accounts for. */
#pragma once

#include "differential/peer.h"
#include "differential/trace.h"
#include "support/watch.h"

struct connection {
    int index; /* in the order of accepting, which is how the peer knows it */
    int socket;
    int copy; /* from dup, or -1 */
    bool nonblocking;
    bool shut_down;
    bool peer_shut_down;
    long sent;
    uint64_t digest; /* of what was sent */
    long input_ordered;
    long input_read;
    struct receipt *receipt;
};

void connections_start(int listener);

/* Checks what the peer got on every connection, which must all be closed. */
void connections_finish(void);

void connection_open(struct connection *connection);
void connection_close(struct connection *connection);

/* Its socket or the copy, at random. */
int any_descriptor(const struct connection *connection);

/* Returns the peer's answer. At random, the server waits for it or computes. */
long give_order(const struct connection *connection, enum order order, long amount);
