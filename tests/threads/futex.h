/* The futex call, on private words. */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline long futex_wait(atomic_int *word, int expected, const struct timespec *limit) {
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, limit);
}

static inline long futex_wake(atomic_int *word, int count) {
    return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

/* Waits while the word is 0. `clock` is 0 or FUTEX_CLOCK_REALTIME. */
static inline long futex_wait_bits(atomic_int *word, unsigned bits, int clock,
                                   const struct timespec *end) {
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE | clock, 0, end, NULL, bits);
}

static inline long futex_wake_bits(atomic_int *word, int count, unsigned bits) {
    return syscall(SYS_futex, word, FUTEX_WAKE_BITSET_PRIVATE, count, NULL, NULL, bits);
}
