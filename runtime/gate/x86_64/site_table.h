/*
 * Finding glibc's sites is most of what Ferry adds to the start of a program. So `ferry-sites`
 * finds them once, and keeps them in a table beside the library. A record counts only for code that
 * is the same to the byte, so a table that is stale, damaged or missing costs only time.
 */
#pragma once

#include "sites.h"

/* Raise it when sites_find or `struct site` changes. */
#define SITE_TABLE_VERSION 1
#define SITE_TABLE_SUFFIX ".sites"
#define SITE_TABLE_BYTES (64 << 10)

/* A table is a row of these. */
struct site_record {
    uint64_t code_size;
    uint64_t digest;
    uint64_t count;
    struct site sites[]; /* with addresses that count from the code's start */
};

/* Of the code, the record's sites and the version. */
uint64_t site_record_digest(const struct site_record *record, const struct code *code);

void site_table_load(const char *library_path);

/* As sites_find, which it calls for code that is not in the table. */
long site_table_find(const struct code *code, struct site *sites, size_t capacity);
