/* A hash table of one thread's. It starts as one page, to keep the hot entries close together. */
#pragma once

#include "base/hash.h"
#include "base/sys.h"

struct map_entry {
    uint64_t key; /* 0 if vacant */
    uint64_t value[3];
};

struct map {
    struct map_entry *entries;
    uint32_t mask;
    uint32_t used;
};

static inline struct map_entry *map_slot(const struct map *map, uint64_t key) {
    for (uint32_t i = hash_mix(0, key) >> 32;; i++) {
        struct map_entry *entry = &map->entries[i & map->mask];
        if (LIKELY(entry->key == key || !entry->key))
            return entry;
    }
}

/* The value, or NULL. */
static inline void *map_find(const struct map *map, uint64_t key) {
    struct map_entry *entry = map_slot(map, key);
    return entry->key ? entry->value : NULL;
}

/* These fail if memory is short. Adding may move every value. */
bool map_create(struct map *map);
void *map_add(struct map *map, uint64_t key);

void map_clear(struct map *map);
