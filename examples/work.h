/* Stands for what a request, or a batch job, computes. It is a fixed amount of work and not a
 * wait, so whatever interrupts it makes it take longer. */
#pragma once

#include <stdint.h>

static inline uint64_t rotated(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

/* A round takes a nanosecond or two. */
static __attribute__((noinline, unused)) uint64_t work(uint64_t seed, long rounds) {
    uint64_t a = seed, b = ~seed, c = 1, d = 2;
    for (long i = 0; i < rounds; i++) {
        a += b, c += d;
        b = rotated(b, 13) ^ a, d = rotated(d, 16) ^ c;
        c += b, a += d;
        b = rotated(b, 17) ^ c, d = rotated(d, 21) ^ a;
    }
    return a ^ b ^ c ^ d;
}
