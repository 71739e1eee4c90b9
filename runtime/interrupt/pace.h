/* Learns how fast a thread uses up its budget, and so how much to grant for a wait. */
#pragma once

#include "base/sys.h"

#define RATE_SHIFT 16
#define FIRST_RATE (1 << RATE_SHIFT >> 2)
#define HIGHEST_RATE (256 << RATE_SHIFT)
#define LARGEST_GRANT (1 << 22)
#define LONGEST_WAIT (1 << 22)

/* The share of a wait that is granted at a time. Code whose speed varies is looked at more often.
 */
#define WHOLE_SHARE 4096
#define LEAST_SHARE (WHOLE_SHARE / 4)
#define CHECKS_PER_MISS 200
#define SHARE_STEP 2
#define STEADY_CAUTION (WHOLE_SHARE / 8)

struct pace {
    uint64_t granted_at;
    int32_t granted; /* 0 if nothing can be learned from it */
    int32_t caution; /* taken off the whole share */
    uint32_t rate;   /* of the budget for a cycle */
};

/* `expected` is how long the grant may have taken. Returns whether the speed is steady. */
static inline bool pace_learn(struct pace *pace, uint64_t now, int32_t left, uint64_t expected) {
    uint64_t cycles = now - pace->granted_at;
    int64_t used = (int64_t)pace->granted - left;
    if (UNLIKELY(!pace->granted || used <= 0 || used > 16 * LARGEST_GRANT))
        return false;
    uint64_t rate = SMALLER(((uint64_t)used << RATE_SHIFT) / (cycles | 1), HIGHEST_RATE);
    /* Too long an interval is worse than too short a one, so it slows down sooner than it speeds
     * up. */
    rate = rate < pace->rate ? (rate + pace->rate) / 2
                             : SMALLER(rate + 3UL * pace->rate, 8UL * pace->rate) / 4;
    pace->rate = rate + 1;
    int32_t change =
        cycles > 2 * expected + expected / 2 ? SHARE_STEP * CHECKS_PER_MISS : -SHARE_STEP;
    pace->caution = SMALLER(LARGER(pace->caution + change, 0), WHOLE_SHARE - LEAST_SHARE);
    return pace->caution < STEADY_CAUTION && cycles > expected / 4 && cycles < 2 * expected;
}

static inline int32_t pace_grant(struct pace *pace, uint64_t now, uint64_t wait) {
    uint64_t cycles = SMALLER(wait, LONGEST_WAIT) * (WHOLE_SHARE - pace->caution) / WHOLE_SHARE;
    pace->granted_at = now;
    return pace->granted = (int32_t)SMALLER((cycles * pace->rate >> RATE_SHIFT) + 1, LARGEST_GRANT);
}
