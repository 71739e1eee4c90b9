/* One thread's tallies. They lie in shared blocks, and its private map leads to them. */
#pragma once

#include "trace/area.h"
#include "trace/map.h"

struct tallies {
    struct map map;
    uint64_t owner; /* 0 until the first block */
    int block;      /* the latest */
    unsigned used;
    uint64_t pause; /* calls to lose before the next search for a free block */
};

struct tally *tallies_add(struct tallies *tallies, uint64_t key, uint64_t from, uint64_t to,
                          uint64_t outcome);

/* If there is no room, this counts a lost call and gives a tally that nobody reads. */
static ALWAYS_INLINE struct tally *tallies_find(struct tallies *tallies, uint64_t from, uint64_t to,
                                                uint64_t outcome) {
    uint64_t key = hash_mix(hash_mix(hash_mix(0, from), to), outcome) | 1;
    struct tally **known = (struct tally **)map_find(&tallies->map, key);
    return LIKELY(known) ? *known : tallies_add(tallies, key, from, to, outcome);
}

/* Tells the command. False if the state was not `before`. */
bool tallies_change_state(const struct tallies *tallies, enum owner_state before,
                          enum owner_state after);

/* The next tally is that of another thread. */
void tallies_forget(struct tallies *tallies);
