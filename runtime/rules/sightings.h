/* Which paths are looked up often enough to be kept. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECENT_PATHS 16384

/* An entry and a view each cost about as much as these would have saved. */
#define LOOKUPS_BEFORE_ENTRY 5
#define READS_BEFORE_VIEW 24

/* Sightings are forgotten after one or two of these. */
#define SIGHTING_PERIOD_NS 512000000L

struct sighting {
    uint8_t mark; /* of the path and the time */
    uint8_t count;
};

struct sightings {
    struct sighting recent[RECENT_PATHS];
};

/* Notes one. Returns how many there have been, with no gap longer than a period. */
static inline unsigned sightings_add(struct sightings *sightings, uint64_t hash, unsigned period) {
    struct sighting *slot = &sightings->recent[hash % RECENT_PATHS];
    uint8_t mark = (uint8_t)((hash >> 56) + period);
    bool known = slot->mark == mark || slot->mark == (uint8_t)(mark - 1);
    slot->mark = mark;
    slot->count = known ? slot->count + (slot->count < UINT8_MAX) : 1;
    return slot->count;
}
