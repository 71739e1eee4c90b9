#include "trace/map.h"

static size_t bytes_of(const struct map *map) {
    return (map->mask + 1UL) * sizeof *map->entries;
}

bool map_create(struct map *map) {
    *map = (struct map){pages_map(PAGE_BYTES), PAGE_BYTES / sizeof *map->entries - 1, 0};
    return map->entries;
}

static bool grow(struct map *map) {
    struct map larger = {pages_map(2 * bytes_of(map)), 2 * map->mask + 1, map->used};
    if (!larger.entries)
        return false;
    for (uint32_t i = 0; i <= map->mask; i++)
        if (map->entries[i].key)
            *map_slot(&larger, map->entries[i].key) = map->entries[i];
    pages_unmap(map->entries, bytes_of(map));
    *map = larger;
    return true;
}

void *map_add(struct map *map, uint64_t key) {
    if (map->used > map->mask / 2 && !grow(map))
        return NULL;
    struct map_entry *entry = map_slot(map, key);
    entry->key = key;
    map->used++;
    return entry->value;
}

void map_clear(struct map *map) {
    arch_fill(map->entries, 0, bytes_of(map));
    map->used = 0;
}
