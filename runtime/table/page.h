/*
 * A system call page. One thread at a time posts calls on it. Whoever has claimed it starts them in
 * that order, but may leave one running, and then delays those that must not overtake it.
 *
 * Each group of fields has cache lines to itself, since the two sides are on different cores.
 */
#pragma once

#include "base/sys.h"

#include <ferry/async.h>

#define OWN_LINE __attribute__((aligned(64)))

enum { ENTRY_UNPOSTED, ENTRY_POSTED, ENTRY_DONE };

struct page {
    struct ferry_entry entries[FERRY_PAGE_ENTRIES];

    /* The poster's. */
    OWN_LINE unsigned posted;
    OWN_LINE struct post {
        uint8_t index;
        uint8_t
            lap : 7; /* of the ring. It shows a new post, so that `posted` can stay in one cache */
        uint8_t after_pause : 1;
    } __attribute__((aligned(2))) order[FERRY_PAGE_ENTRIES];

    /* The claimant's. */
    OWN_LINE bool claimed;
    bool recheck; /* a delayed call may be able to start */
    bool rested;  /* the poster has paused since this was last cleared */
    unsigned started;
    unsigned delayed_count;
    struct delayed {
        uint8_t index;
        bool running;
    } delayed[FERRY_PAGE_ENTRIES];
    bool unfinished[FERRY_PAGE_ENTRIES];

    /* Rarely written. */
    OWN_LINE int awaited; /* a futex: the poster sleeps until the next call is done */
    bool refused;         /* no system call thread may serve it, until the poster clears this */
    struct page *next;
};
_Static_assert(FERRY_PAGE_ENTRIES == UINT8_MAX + 1 && sizeof(struct ferry_entry) == 64,
               "indices are bytes, and an entry is a cache line");

static inline unsigned lap_of(unsigned position) {
    return (position / FERRY_PAGE_ENTRIES + 1) % 128;
}

static inline void page_post(struct page *page, struct ferry_entry *entry, bool after_pause) {
    unsigned position = page->posted;
    struct post post = {(uint8_t)(entry - page->entries), lap_of(position), after_pause};
    entry->status = ENTRY_POSTED;
    STORE(page->posted, position + 1);
    __atomic_store(&page->order[position % FERRY_PAGE_ENTRIES], &post, __ATOMIC_RELEASE);
}

/* False if there is none yet. */
static inline bool page_read_post(const struct page *page, unsigned position, struct post *post) {
    __atomic_load(&page->order[position % FERRY_PAGE_ENTRIES], post, __ATOMIC_ACQUIRE);
    return post->lap == lap_of(position);
}

static inline bool entry_is_done(const struct ferry_entry *entry) {
    return LOAD(entry->status) == ENTRY_DONE;
}

static inline bool page_has_work(const struct page *page) {
    struct post post;
    return page_read_post(page, LOAD(page->started), &post) || LOAD(page->recheck);
}

static inline bool page_claim(struct page *page) {
    return !LOAD(page->claimed) && !__atomic_exchange_n(&page->claimed, true, __ATOMIC_ACQUIRE);
}

static inline void page_release(struct page *page) {
    STORE(page->claimed, false);
}

static ALWAYS_INLINE long entry_call(const struct ferry_entry *entry) {
    const long *arg = entry->args;
    return sys6(entry->number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}

/* With the claim: the next call that may start, or NULL. One of the next three must follow. */
struct ferry_entry *page_next(struct page *page);
void page_put_back(struct page *page, const struct ferry_entry *entry);
void page_leave_running(struct page *page, const struct ferry_entry *entry);

/* The claim is not needed for a call that `was_left` running. */
void page_finish(struct page *page, struct ferry_entry *entry, long result, bool was_left);

/* Wakes the poster, if it sleeps. */
void page_notify(struct page *page);
