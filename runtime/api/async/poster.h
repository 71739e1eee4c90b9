/* A thread that posts calls, with its page. These are reused when it ends, but never freed. */
#pragma once

#include "table/polled.h"

struct poster;

/* What takes the place of the system call threads, for a thread that uses its interrupts. */
struct poster_driver {
    int (*wait)(struct poster *poster, const struct ferry_entry *entry, long deadline);
    void (*silence)(struct poster *poster); /* it is ending, so no more callbacks */
    void (*close)(struct poster *poster);
    void (*forked)(struct poster *poster);
};

struct poster {
    struct page page; /* first */

    /* The thread's own. */
    OWN_LINE bool taken[FERRY_PAGE_ENTRIES];
    uint8_t cursor;
    uint8_t fetched_to;
    unsigned taken_count;
    bool runs_own_calls; /* it has sandboxed itself */
    enum { POSTER_FREE, POSTER_IN_USE, POSTER_ABANDONED } use;
    uint64_t identity; /* as it last saw it */
    uint64_t filters;
    uint64_t looked_at;
    uint64_t seen_at;
    bool has_paused; /* since its last post */
    const struct poster_driver *driver;
    struct driven *driven;

    /* These let a system call thread compare privileges. */
    OWN_LINE int status; /* its /proc/thread-self/status, or -1 */
    uint64_t status_inode;
    uint64_t lineage;         /* as in struct identity */
    unsigned checked_through; /* of the calls posted */
    uint64_t checked_identity;
};

#define PAUSE_CYCLES (4 * CYCLES_PER_US) /* less than it takes to install a seccomp filter */

/* A pause is time that the thread has spent outside this library. */
static inline void poster_check_in(struct poster *poster) {
    uint64_t now = arch_cycles();
    poster->has_paused |= now - poster->seen_at > PAUSE_CYCLES;
    poster->seen_at = now;
}

/* NULL until the thread first takes an entry. */
extern THREAD_LOCAL struct poster *own_poster;

/* Returns 0 or a negative errno. */
int poster_make_own(void);

/* After a post that no system call thread is awake for, or may serve. */
void poster_seek_service(struct poster *poster);

/* Hands an entry to the system call threads. */
static inline void poster_post(struct poster *poster, struct ferry_entry *entry) {
    poster_check_in(poster);
    page_post(&poster->page, entry, poster->has_paused);
    poster->has_paused = false;
    if (UNLIKELY(!polled_is_awake() || LOAD(poster->page.refused)))
        poster_seek_service(poster);
}

static inline uint8_t poster_index(const struct poster *poster, const struct ferry_entry *entry) {
    return (uint8_t)(entry - poster->page.entries);
}

static inline void poster_free_entry(struct poster *poster, uint8_t index) {
    poster->taken[index] = false;
    poster->taken_count--;
}

bool poster_has_calls_out(const struct poster *poster);

/* Of the monotonic clock, with no system call. */
long poster_now_ns(void);

/* For one entry, or all if that is NULL. Returns 0 or -ETIMEDOUT. */
int poster_wait(struct poster *poster, const struct ferry_entry *entry, int milliseconds);

int posters_set_cores(const char *list);
