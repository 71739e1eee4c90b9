#include "fuse/files/lookup.h"

#include "base/hash.h"
#include "base/text.h"

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

uint32_t working_directory = 1;

bool lookup_make(struct lookup *lookup, const char *path, uint32_t flags) {
    /* The next page may be missing if the path ends before it. */
    size_t copied = SMALLER(sizeof lookup->path, PAGE_BYTES - (uintptr_t)path % PAGE_BYTES);
    if (!guarded_copy(lookup->path, path, copied) || !lookup->path[0])
        return false;
    if (UNLIKELY(copied < sizeof lookup->path) &&
        !guarded_copy(lookup->path + copied, path + copied, sizeof lookup->path - copied))
        arch_fill(lookup->path + copied, '?', sizeof lookup->path - copied);

    lookup->flags = flags;
    lookup->lane = 0;
    lookup->directory = lookup->path[0] == '/' ? 0 : LOAD(working_directory);
    uint64_t hash = lookup->directory;
    for (uint32_t i = 0; i < PATH_WORDS; i++) {
        uint64_t word = lookup->path_words[i];
        uint64_t zeroes = (word - EVERY_BYTE(1)) & ~word & EVERY_BYTE(0x80);
        if (zeroes) {
            lookup->path_words[i] = word & (zeroes ^ (zeroes - 1));
            lookup->hash = hash_mix(hash_mix(hash, lookup->path_words[i]), i);
            lookup->words = i + 1;
            return true;
        }
        hash = hash_mix(hash, word);
    }
    return false;
}

bool lookup_equal(const struct lookup *a, const struct lookup *b) {
    if (a->hash != b->hash || a->flags != b->flags || a->directory != b->directory ||
        a->words != b->words || a->lane != b->lane)
        return false;
    for (uint32_t i = 0; i < a->words; i++)
        if (a->path_words[i] != b->path_words[i])
            return false;
    return true;
}

bool is_security_label(const char *path) {
    struct lookup lookup;
    return lookup_make(&lookup, path, 0) && text_after(lookup.path, "/proc/") &&
           text_find(lookup.path, "/attr/");
}
