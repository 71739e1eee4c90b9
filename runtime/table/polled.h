/*
 * The polled engine: system call threads that serve the pages. Each core of theirs is a *seat* for
 * one. A thread spins while there is work, then sleeps, and after a second ends. Further seats are
 * filled only while several pages keep having work at once.
 *
 * libferry and the preloaded library each have an engine of their own.
 */
#pragma once

#include "control/cores.h"
#include "table/page.h"

#define MOST_SEATS 64
#define SUPERVISOR MOST_SEATS /* in place of a seat */

struct polled_host {
    bool (*start_thread)(unsigned seat, void (*function)(void *), void *argument);

    /* NULL if any thread may run any call, and none blocks. Otherwise a supervisor gives the seat
     * of a thread that blocks to a new one. */
    bool (*may_run)(struct page *page, const struct ferry_entry *entry);
};

/* With no cores, it takes the last quarter of the caller's. */
void polled_configure(const struct polled_host *host, const struct cores *cores);

/* Pages are never taken out again. */
void polled_add_page(struct page *page);
extern struct page *polled_pages;

/* Whether the poster has a core of its own, so that it is worth its while to spin. */
extern bool polled_has_spare_core;

extern int polled_threads_awake;

/* False if no thread can be started. */
bool polled_wake(void);

/* After a post: whether it will be seen without polled_wake. It needs no barrier, as a thread goes
 * on looking for a while after it has stopped counting as awake. */
static inline bool polled_is_awake(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return LOAD(polled_threads_awake);
}

/* Runs the page's calls on this thread, unless another is at it. Returns how many. */
unsigned polled_serve_here(struct page *page);

/* No thread that is there now starts another call, or another thread. */
void polled_dismiss(void);

void polled_forked(void);
