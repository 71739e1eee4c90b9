/* Receives on a connection. No input is ever taken early: it could not be put back. */
#pragma once

#include "fuse/sockets/executor.h"

/* The connection that a read has just emptied, until the thread may have learned of more. */
extern THREAD_LOCAL const struct connection *drained_connection;

/* The last wait reported more than plain input and room: an end, an error or urgent data. */
extern THREAD_LOCAL bool wait_was_eventful;

long input_receive(const struct call *call, struct connection *connection);
