/* A stretch of load. It ends with every request answered, and the connections stay open. */
#pragma once

#include "connection.h"
#include "latency.h"

struct slice {
    long duration_ns;
    double rate; /* requests a second, arriving at random; 0 for as many as the server takes */
    long elapsed_ns;
    struct latencies latencies;
};

/* Even a slice of no duration, at rate 0, makes one request on each connection. */
void slice_run(struct slice *slice, struct connection *connections, int count);
