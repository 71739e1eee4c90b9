/* The load that makes Ferry hold output: replies in two pieces, on two connections. */
#pragma once

#include "support/scenario.h"

/* Well above what Ferry needs to see before it holds anything. */
#define WARM_UP_ROUNDS 150

/* Listens on `port` (0 for any), accepts the stage's connections and serves them. */
void open_and_serve(struct stage *stage, int port, int rounds);
void accept_and_serve(struct stage *stage, int rounds);

/* Uses only read, write and poll. */
void serve_rounds(const struct stage *stage, int rounds);

/* The peer's side of each. */
void await_and_request(struct stage *stage, int rounds);
void connect_and_request(struct stage *stage, int rounds);
void request_rounds(const struct stage *stage, int rounds);
