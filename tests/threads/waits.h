/* One interface to every call that blocks on a carrier. There is one such wait at a time. */
#pragma once

#include "steps.h"

#define FOREVER (-1)

enum family { RECEIVES, SENDS, POLLS, SLEEPS, FUTEXES };
enum ending { WOKEN, TIMED_OUT, INTERRUPTED };

/* Calls `check` for each call of the family that $WAITS names, with a checkpoint between. */
void for_each_wait(struct stage *stage, void (*check)(enum family));

/* Makes the current call. */
enum ending block(long milliseconds);

/* A step for `later`, which ends the current call unless that is a sleep. */
void wake(int unused);

/* WAIT_SCENARIO(name) { code }, which is run for each call and is given its `family`. */
#define WAIT_SCENARIO(title)                       \
    static void title##_check(enum family family); \
    THREAD_SCENARIO(title) {                       \
        for_each_wait(stage, title##_check);       \
    }                                              \
    static void title##_check(__attribute__((unused)) enum family family)
