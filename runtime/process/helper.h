/*
 * The thread that does what cannot wait for the program's next call: it sends held output when the
 * program computes, and gives back kept files when it idles. Nothing is held or kept while it does
 * not run. It starts under load, and ends soon after the load does.
 */
#pragma once

#include "base/sys.h"

#define HELPER_TICK_NS (8 * MILLISECOND) /* the contract allows 10 */
#define HELPER_TICKS_PER_REVIEW 16

struct helper_duties {
    void (*prepare)(void); /* on a thread of the program, before each start */
    void (*tick)(void);
    bool (*review)(void); /* whether the helper is still needed */
    bool (*finish)(void); /* once nothing new is taken on; false if it must go on after all */
};

extern const struct helper_duties *helper_duties;
extern bool helper_running;
extern bool helper_refused; /* by the kernel, at the last attempt */
extern int helper_pauses;

bool helper_start_if_busy(void);

/* Check this under the lock that guards what is to be held or kept. Whoever makes it false then
 * takes each of those locks, so nothing can slip in behind. */
static inline bool helper_on_duty(void) {
    return LOAD(helper_running) && !LOAD(helper_pauses);
}

/* Counts a chance to save a call, and says whether it can be taken. */
static inline bool helper_ready(void) {
    return LIKELY(helper_on_duty()) || helper_start_if_busy();
}

void helper_pause(void);
void helper_resume(void);

/* During a pause: returns when the kernel no longer counts the helper as a thread. */
void helper_stop(void);

void helper_forked(void);
