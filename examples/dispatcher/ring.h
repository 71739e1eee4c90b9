/* A queue in shared memory, with one writer and one reader. Messages are numbered from 0, and a
 * slot says which one it holds, so no index travels between the cores. The writer must know by
 * other means that there is room. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { RING_SLOTS = 1024, CACHE_LINE = 64 };

struct ring {
    _Alignas(CACHE_LINE) struct slot {
        _Atomic uint64_t number_plus_one; /* so that zeroed memory is an empty ring */
        uint64_t value;
    } slots[RING_SLOTS];
};

static inline void ring_put(struct ring *ring, uint64_t number, uint64_t value) {
    struct slot *slot = &ring->slots[number % RING_SLOTS];
    slot->value = value;
    /* Release: whoever sees the number sees the value. */
    atomic_store_explicit(&slot->number_plus_one, number + 1, memory_order_release);
}

static inline bool ring_has(const struct ring *ring, uint64_t number) {
    const struct slot *slot = &ring->slots[number % RING_SLOTS];
    /* Acquire: pairs with ring_put, so the value is not read early. */
    return atomic_load_explicit(&slot->number_plus_one, memory_order_acquire) == number + 1;
}

/* Asks for the first few lines of these messages together, so that their cache misses overlap. */
static inline void ring_prefetch(const struct ring *ring, uint64_t first, uint64_t end) {
    enum { PER_LINE = CACHE_LINE / sizeof(struct slot), MOST = 8 * PER_LINE };
    for (uint64_t at = first - first % PER_LINE; at < end && at < first + MOST; at += PER_LINE)
        __builtin_prefetch(&ring->slots[at % RING_SLOTS]);
}

/* Only after ring_has. */
static inline uint64_t ring_value(const struct ring *ring, uint64_t number) {
    return ring->slots[number % RING_SLOTS].value;
}
