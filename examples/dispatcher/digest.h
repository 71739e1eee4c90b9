#pragma once

#include <stdint.h>

/* Sums up a sequence, so that a value that is wrong, lost, repeated or out of order shows. */
static inline uint64_t digest_with(uint64_t digest, uint64_t value) {
    return digest * 1000003 + value;
}
