#include "fuse/files/lookup.h"

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

uint32_t working_directory = 1;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

bool lookup_make(struct lookup *lookup, const char *path, uint32_t flags) {
    /* The next page may be missing if the path ends before it. */
    size_t copied = SMALLER(sizeof lookup->path, PAGE_BYTES - (uintptr_t)path % PAGE_BYTES);
    if (!guarded_copy(lookup->path, path, copied) || !lookup->path[0])
        return false;
    if (UNLIKELY(copied < sizeof lookup->path) &&
        !guarded_copy(lookup->path + copied, path + copied, sizeof lookup->path - copied))
        arch_fill(lookup->path + copied, '?', sizeof lookup->path - copied);

    lookup->flags = flags;
    lookup->directory = lookup->path[0] == '/' ? 0 : LOAD(working_directory);
    uint64_t hash = lookup->directory;
    for (uint32_t i = 0; i < PATH_WORDS; i++) {
        uint64_t word = lookup->path_words[i];
        uint64_t zeroes = (word - EVERY_BYTE(1)) & ~word & EVERY_BYTE(0x80);
        if (zeroes) {
            lookup->path_words[i] = word & (zeroes ^ (zeroes - 1));
            lookup->hash = mix(mix(hash, lookup->path_words[i]), i);
            lookup->words = i + 1;
            return true;
        }
        hash = mix(hash, word);
    }
    return false;
}

bool lookup_equal(const struct lookup *a, const struct lookup *b) {
    if (a->hash != b->hash || a->flags != b->flags || a->directory != b->directory ||
        a->words != b->words)
        return false;
    for (uint32_t i = 0; i < a->words; i++)
        if (a->path_words[i] != b->path_words[i])
            return false;
    return true;
}
