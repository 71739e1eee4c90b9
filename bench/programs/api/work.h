/* A work is the calls of one round, and a check of what they did. Every way makes the same ones. */
#pragma once

#include <stdbool.h>

struct call {
    long number;
    long args[4];
    long expected;
    long position; /* in the file, for a way that has no use for the descriptor's own offset */
};

extern struct round {
    struct call *calls;
    int count;
    int per_batch;
    bool is_chain; /* each call needs the one before it to have finished */
} the_round;

struct work {
    const char *name;
    void (*plan)(void);  /* fills in the_round */
    void (*check)(void); /* fails on wrong output, and clears the output for the next round */
};

extern const struct work works[];

_Noreturn void wrong_result(const struct call *call, long result);

static inline void expect(const struct call *call, long result) {
    if (result != call->expected)
        wrong_result(call, result);
}
