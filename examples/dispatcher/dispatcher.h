/* Steers requests to the worker, and decides when it has a core. It never blocks, and does not
 * know whether a loop or an interrupt calls it. */
#pragma once

#include "arrivals.h"
#include "bench/programs/load/latency.h"
#include "options.h"
#include "worker.h"

/* Times are from `start_ns`. */
struct dispatcher {
    const struct options *options;
    struct worker *worker;
    struct arrivals arrivals;
    long start_ns, last_reply_ns, next_health_check_ns;
    uint64_t sent, answered, reply_digest;
    long full_polls, grants, take_backs;
    long arrival_ns[RING_SLOTS]; /* of the requests that are out */
    struct latencies latencies;
    /* Volatile, since the code that is interrupted reads them. */
    volatile long polls;
    volatile bool finished;
};

void dispatcher_start(struct dispatcher *dispatcher, const struct options *options,
                      struct worker *worker);

/* It has finished when time is up, every request is answered and the core is taken back. */
void dispatcher_poll(struct dispatcher *dispatcher);
