#include "batch.h"

#include "digest.h"
#include "examples/work.h"

#include <stdbool.h>
#include <string.h>

enum { KEYS = 1 << 15, HASH_ROUNDS = 1000000 };

/* A call for each comparison, as in a library's sort. Small calls are what probes slow most. */
static __attribute__((noinline)) bool comes_before(const uint64_t *a, const uint64_t *b) {
    return *a < *b;
}

static void merge_sort(uint64_t *keys, uint64_t *spare, long count) {
    if (count < 2)
        return;
    long half = count / 2;
    merge_sort(keys, spare, half);
    merge_sort(keys + half, spare, count - half);
    memcpy(spare, keys, half * sizeof *keys);
    for (long left = 0, right = half, out = 0; left < half; out++)
        if (right < count && comes_before(&keys[right], &spare[left]))
            keys[out] = keys[right++];
        else
            keys[out] = spare[left++];
}

uint64_t batch_sort(void) {
    static uint64_t keys[KEYS], spare[KEYS / 2];
    for (long i = 0; i < KEYS; i++)
        keys[i] = work(i, 4);
    merge_sort(keys, spare, KEYS);
    uint64_t digest = 0;
    for (long i = 0; i < KEYS; i++)
        digest = digest_with(digest, keys[i]);
    return digest;
}

uint64_t batch_hash(void) {
    return work(1, HASH_ROUNDS);
}
