#include "site_table.h"

#include "base/hash.h"
#include "base/sys.h"
#include "base/text.h"

#include <linux/limits.h>

#define LANES 8 /* which the processor works on at once */

static _Alignas(struct site_record) char table[SITE_TABLE_BYTES];
static size_t table_size;

static uint64_t digest_bytes(uint64_t digest, const uint8_t *at, const uint8_t *end) {
    uint64_t lanes[LANES] = {0};
    for (; (size_t)(end - at) >= sizeof lanes; at += sizeof lanes) {
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            uint64_t word;
            __builtin_memcpy(&word, at + lane * sizeof word, sizeof word);
            lanes[lane] = hash_mix(lanes[lane], word);
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        digest = hash_mix(digest, lanes[lane]);
    for (; at < end; at++)
        digest = hash_mix(digest, *at);
    return digest;
}

uint64_t site_record_digest(const struct site_record *record, const struct code *code) {
    return digest_bytes(digest_bytes(SITE_TABLE_VERSION, code->start, code->end),
                        (const uint8_t *)&record->count,
                        (const uint8_t *)&record->sites[record->count]);
}

void site_table_load(const char *library_path) {
    char path[PATH_MAX];
    struct writer writer = WRITER(path);
    write_text(&writer, library_path);
    write_text(&writer, SITE_TABLE_SUFFIX);
    long size = read_small_file(path, table, sizeof table);
    table_size = LARGER(size, 0);
}

static const struct site_record *record_for(const struct code *code) {
    for (size_t at = 0; table_size - at >= sizeof(struct site_record);) {
        const struct site_record *record = (const void *)(table + at);
        at += sizeof *record;
        if (record->count > (table_size - at) / sizeof(struct site))
            break;
        at += record->count * sizeof(struct site);
        if (record->code_size == (size_t)(code->end - code->start) &&
            record->digest == site_record_digest(record, code))
            return record;
    }
    return NULL;
}

long site_table_find(const struct code *code, struct site *sites, size_t capacity) {
    const struct site_record *record = record_for(code);
    if (!record || record->count > capacity)
        return sites_find(code, sites, capacity);
    for (size_t i = 0; i < record->count; i++) {
        sites[i] = record->sites[i];
        sites[i].address = code->start + (uintptr_t)sites[i].address;
        if (sites[i].island)
            sites[i].island = code->start + (uintptr_t)sites[i].island;
    }
    COUNT(modules_known);
    return (long)record->count;
}
