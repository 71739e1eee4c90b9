/* When a load is heavy enough for Ferry's extra threads to pay. */
#pragma once

#include <stdbool.h>

struct load {
    unsigned chances;
    long window_start;
};

struct threshold {
    unsigned chances;
    long window_ns;
};

/* A tick of the helper costs about as much as three holds save. */
static const struct threshold helper_threshold = {32, 100000000};
static const struct threshold carrier_threshold = {64, 64000000};

/* Counts a chance to save. True if it is time to ask load_is_heavy, which needs the clock. */
static inline bool load_count(struct load *load, struct threshold threshold) {
    return __atomic_add_fetch(&load->chances, 1, __ATOMIC_RELAXED) % threshold.chances == 0;
}

static inline bool load_is_heavy(struct load *load, struct threshold threshold, long now) {
    return now - __atomic_exchange_n(&load->window_start, now, __ATOMIC_RELAXED) <
           threshold.window_ns;
}
