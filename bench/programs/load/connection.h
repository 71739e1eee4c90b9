/* One client of the server, with one request out at a time. Any failure ends the program. */
#pragma once

#include "reply.h"

#include <openssl/ssl.h>

enum connection_state {
    CONNECTION_CLOSED,
    CONNECTION_IDLE,
    CONNECTION_HANDSHAKING,
    CONNECTION_RECEIVING,
    CONNECTION_AWAITING_EOF,
};

struct connection {
    enum connection_state state;
    int socket;
    SSL *tls;
    bool has_been_answered;
    long due_ns; /* when the current request should have left */
    struct reply reply;
};

void connections_set_up(void);

/* Sends a request, on a new socket if need be. */
void connection_ask(struct connection *connection, const struct exchange *exchange);

/* How many replies a tolerant load has done without since the last call. */
long connections_take_losses(void);

/* Handles input, waiting at most once. Returns a connection whose reply is complete, or NULL. */
struct connection *connections_next_answered(int timeout_ms);
