/*
 * The cache lines between callers and whoever serves them. Each caller writes a request of its own,
 * and seven share one line of replies. A request is out while its turn differs from its reply's.
 */
#pragma once

#include "base/sys.h"

#include <ferry/delegate.h>

/* Processors fetch lines in pairs. */
#define OWN_PAIR __attribute__((aligned(128)))

/* A caller's number is its group times GROUP_STEP, plus its place there. */
#define GROUP_SIZE 7
#define GROUP_STEP 8
#define CALLER_NUMBERS 256
#define CALLER_WORDS (CALLER_NUMBERS / 64)

struct request {
    char arguments[FERRY_DELEGATE_ARGUMENT_BYTES];
    ferry_delegate_function function;
    uint8_t turn;
} OWN_PAIR;

struct replies {
    long results[GROUP_SIZE];
    uint8_t turns[GROUP_SIZE];
} OWN_PAIR;

struct lines {
    /* The callers that are looked at. Whoever is missed serves itself in the end. */
    uint64_t listed[CALLER_WORDS];
    struct replies replies[CALLER_NUMBERS / GROUP_STEP];
    struct request requests[CALLER_NUMBERS];
};

static inline void lines_list(struct lines *lines, unsigned caller) {
    uint64_t bit = UINT64_C(1) << caller % 64;
    if (UNLIKELY(!(LOAD(lines->listed[caller / 64]) & bit)))
        __atomic_fetch_or(&lines->listed[caller / 64], bit, __ATOMIC_RELAXED);
}

/* Either turn is stored after what it announces, and loaded before. */
static inline bool lines_is_out(const struct lines *lines, unsigned caller) {
    return LOAD(lines->requests[caller].turn) !=
           LOAD(lines->replies[caller / GROUP_STEP].turns[caller % GROUP_STEP]);
}

static inline long lines_result(const struct lines *lines, unsigned caller) {
    return lines->replies[caller / GROUP_STEP].results[caller % GROUP_STEP];
}

static inline bool lines_have_work(const struct lines *lines) {
    for (unsigned word = 0; word < CALLER_WORDS; word++)
        for (uint64_t rest = LOAD(lines->listed[word]); rest; rest &= rest - 1)
            if (lines_is_out(lines, word * 64 + __builtin_ctzl(rest)))
                return true;
    return false;
}

void lines_post(struct lines *lines, unsigned caller, ferry_delegate_function function,
                const void *arguments, size_t size);

/* With the right to the data: runs one request of each listed caller that has one out. */
void lines_serve(struct lines *lines, void *data);

/* So that callers which have gone quiet cost nothing. */
void lines_unlist_all(struct lines *lines);

/* In a forked child, whose other threads are gone. */
void lines_drop_requests(struct lines *lines, unsigned survivor);
