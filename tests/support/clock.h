/* Time, and waits that are bounded. */
#pragma once

#include "support/check.h"

#include <stdlib.h>
#include <time.h>

/* How many times slower than a real machine this one is: see docs/platforms.md. */
static inline int slowdown(void) {
    const char *factor = getenv("TEST_SLOWDOWN");
    return factor ? (int)strtol(factor, NULL, 10) : 1;
}

/* How long anything may take that should take no time, even on an overloaded machine. */
#define PATIENCE_MS (20000 * slowdown())

/* Makes no system call. */
long now_ms(void);

long read_clock_us(clockid_t clock);
struct timespec timespec_of_us(long microseconds);

/* To Ferry, each of these is a wait. */
void pause_us(long microseconds);
void pause_ms(long milliseconds);

#define REPEAT_UNTIL(condition, step)                                  \
    for (long deadline = now_ms() + PATIENCE_MS; !(condition); (step)) \
    (now_ms() < deadline ? (void)0 : FAIL("timed out: %s", #condition))

#define SLEEP_UNTIL(condition) REPEAT_UNTIL(condition, pause_us(100))

/* Makes no system call, so it gives Ferry no occasion to flush. */
#define COMPUTE_UNTIL(condition) REPEAT_UNTIL(condition, (void)0)
