/*
 * The thread that sends held output when the program computes instead of waiting. Nothing is held
 * while it does not run. It starts under load, and ends soon after the load does.
 */
#pragma once

#include "base/sys.h"

extern bool helper_running;
extern int holding_pauses;

bool helper_start_if_busy(void);

/* Check this with the executor locked. Whoever makes it false then takes each executor's lock and
 * flushes, so no entry can slip in behind. */
static inline bool helper_allows_holding(void) {
    return LOAD(helper_running) && !LOAD(holding_pauses);
}

/* Counts a chance to hold, and says whether it can be taken. */
static inline bool helper_ready(void) {
    return LIKELY(helper_allows_holding()) || helper_start_if_busy();
}

/* Flushes every executor, and returns when nothing is held any more. */
void holding_pause(void);
void holding_resume(void);

/* During a pause: returns when the kernel no longer counts the helper as a thread. */
void helper_stop(void);

void helper_forked(void);
