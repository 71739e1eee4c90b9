/* Stands for the network card: a Poisson schedule of requests, which needs no core. The schedule
 * does not wait for the dispatcher, so a request that is picked up late counts as late. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

struct arrivals {
    double next_ns; /* infinite after the last one */
    double mean_gap_ns;
    double end_ns;
    unsigned short random[3];
};

static inline void arrivals_advance(struct arrivals *arrivals) {
    arrivals->next_ns -= arrivals->mean_gap_ns * log(erand48(arrivals->random));
    if (arrivals->next_ns > arrivals->end_ns)
        arrivals->next_ns = INFINITY;
}

static inline struct arrivals arrivals_schedule(double per_second, double seconds, uint32_t seed) {
    struct arrivals arrivals = {
        .mean_gap_ns = per_second > 0 ? 1e9 / per_second : INFINITY,
        .end_ns = seconds * 1e9,
        .random = {1, seed, seed >> 16},
    };
    arrivals_advance(&arrivals);
    return arrivals;
}
