/* A client, and a server that has other things to do. A connection has one request out at most. */
#pragma once

#include "bench/programs/load/latency.h"

enum { CONNECTIONS = 4, MESSAGE_BYTES = 64 };

/* With a rate of 0, as fast as it can. Latency counts from when a request was due. */
void client_run(const int *connections, double rate, long end_ns, struct latencies *latencies);

/* Returns at once. Each request takes so many rounds of work. */
void server_start(const char *way, const int *fds, long rounds);
