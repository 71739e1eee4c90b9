/* What block_counter.cpp's code uses. The interval is in instructions of LLVM. */
#include "way.h"

#include <stddef.h>

/* It counts up to zero, so that the test needs no second load. */
__thread int64_t block_counter = INT64_MIN;

static __thread int64_t threshold;
static __thread void (*own_handler)(void *);

void block_counter_expire(void) {
    block_counter = -threshold;
    own_handler(NULL);
}

void way_start(uint64_t interval, void (*handler)(void *)) {
    own_handler = handler;
    threshold = (int64_t)interval;
    block_counter = -threshold;
}

void way_stop(void) {
    block_counter = INT64_MIN;
}
