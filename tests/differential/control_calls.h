/* Steps that set a socket up, ask about it, or take input from it. */
#pragma once

#include "differential/connection.h"

void change_cork(struct connection *connection, bool on);

void step_cork(struct connection *connection);
void step_nodelay(struct connection *connection);
void step_blocking(struct connection *connection);
void step_dup(struct connection *connection);
void step_shutdown(struct connection *connection);
void step_reopen(struct connection *connection);

void step_read_options(struct connection *connection);
void step_unacknowledged(struct connection *connection);
void step_readiness(struct connection *connection);

/* Pushes all output, and waits until the peer has it and the socket is writable. */
void step_settle(struct connection *connection);

void step_order_input(struct connection *connection);
void step_receive(struct connection *connection);
