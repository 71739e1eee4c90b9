/* A histogram of latencies, good to 1%. */
#pragma once

enum { LATENCY_PRECISION_BITS = 7, LATENCY_BUCKETS = 64 << LATENCY_PRECISION_BITS };

struct latencies {
    long total;
    long sum_ns;
    long counts[LATENCY_BUCKETS];
};

void latencies_add(struct latencies *latencies, long ns);
long latencies_quantile(const struct latencies *latencies, double fraction);
