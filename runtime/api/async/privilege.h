/*
 * A system call thread must have no power that the poster lacks. glibc passes setuid and its kind
 * on to every thread. For what a thread does to itself alone, the two compare their status in
 * /proc.
 */
#pragma once

#include "api/async/poster.h"

struct identity {
    uint64_t status;  /* a digest */
    uint64_t lineage; /* the poster that it descends from, if that has a filter of its own */
    uint64_t ids;     /* and one that is cheaper to take, and tells when that is out of date */
};

/* This thread's, as it was last read, or as its creator's was. */
extern THREAD_LOCAL struct identity own_identity;

/* On the poster's thread. The second reads own_identity anew, and may set `runs_own_calls`. */
void privilege_close(struct poster *poster);
void privilege_read(struct poster *poster);

/* On a system call thread. */
bool privilege_allows(struct page *page, const struct ferry_entry *entry);
