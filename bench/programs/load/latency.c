#include "latency.h"

enum { STEPS = 1 << LATENCY_PRECISION_BITS };

/* A bucket is a small floating-point number: a shift, and the leading bits that remain. */
void latencies_add(struct latencies *latencies, long ns) {
    int shift = 0;
    while (ns >> shift >= 2 * STEPS)
        shift++;
    latencies->counts[shift * STEPS + (ns >> shift)]++;
    latencies->total++;
    latencies->sum_ns += ns;
}

long latencies_quantile(const struct latencies *latencies, double fraction) {
    int bucket = 0;
    long seen = latencies->counts[0];
    while ((double)seen < fraction * (double)latencies->total)
        seen += latencies->counts[++bucket];
    int shift = bucket < 2 * STEPS ? 0 : bucket / STEPS - 1;
    return (long)(bucket - shift * STEPS) << shift;
}
