/* The futex call itself, as InnoDB and language runtimes use it. */
#include "futex.h"
#include "steps.h"

#include <limits.h>
#include <stdint.h>

#define WAITERS 6

static atomic_int word;
static atomic_int other_word;
static atomic_uint woken; /* a bit for each waiter */
static pthread_t waiters[WAITERS];

static void *wait_for_own_bit(void *bit) {
    CHECK_EQUAL(futex_wait_bits(&word, (uintptr_t)bit, 0, NULL), 0);
    woken |= (uintptr_t)bit;
    return NULL;
}

static void start_waiters(void) {
    for (int i = 0; i < WAITERS; i++)
        waiters[i] = start_thread(wait_for_own_bit, (void *)(1UL << i));
    await_quiet();
}

static void expect_woken(int count) {
    await_quiet();
    CHECK_EQUAL(__builtin_popcount(woken), count);
}

static void wake_the_rest(atomic_int *where, int count) {
    CHECK_EQUAL(futex_wake(where, INT_MAX), count);
    for (int i = 0; i < WAITERS; i++)
        join_thread(waiters[i]);
}

SOLO_SCENARIO(wake_counts_its_waiters) {
    start_waiters();
    CHECK_EQUAL(futex_wake(&other_word, INT_MAX), 0);
    CHECK_EQUAL(syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX), 0); /* shared is another futex */
    CHECK_EQUAL(futex_wake(&word, 2), 2);
    expect_woken(2);
    CHECK_EQUAL(futex_wake(&word, 0), 1); /* as the kernel does */
    expect_woken(3);
    wake_the_rest(&word, WAITERS - 3);
    CHECK_EQUAL(futex_wake(&word, 1), 0);
}

SOLO_SCENARIO(wake_chooses_by_bits) {
    start_waiters();
    CHECK_EQUAL(futex_wake_bits(&word, INT_MAX, 1U << WAITERS), 0);
    CHECK_EQUAL(futex_wake_bits(&word, INT_MAX, 0x12), 2);
    expect_woken(2);
    CHECK_EQUAL(woken, 0x12);
    wake_the_rest(&word, WAITERS - 2);
}

static long requeue(int operation, int to_wake, long to_move, int expected) {
    return syscall(SYS_futex, &word, operation, to_wake, to_move, &other_word, expected);
}

SOLO_SCENARIO(requeue_moves_waiters) {
    start_waiters();
    CHECK_FAILS(requeue(FUTEX_CMP_REQUEUE_PRIVATE, 1, 2, 7), EAGAIN);
    CHECK_EQUAL(requeue(FUTEX_CMP_REQUEUE_PRIVATE, 1, 2, 0), 3);
    expect_woken(1);
    CHECK_EQUAL(requeue(FUTEX_REQUEUE_PRIVATE, 0, 1, 7), 1);
    CHECK_EQUAL(futex_wake(&word, INT_MAX), 2);
    expect_woken(3);
    wake_the_rest(&other_word, 3);
}

SOLO_SCENARIO(wake_op_reaches_waiters) {
    start_waiters();
    CHECK_EQUAL(syscall(SYS_futex, &other_word, FUTEX_WAKE_OP_PRIVATE, 1, 2L, &word,
                        FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)),
                2);
    expect_woken(2);
    wake_the_rest(&word, WAITERS - 2);
}

/* A waiter at home and one on a carrier must be in one queue. */
SOLO_SCENARIO(wake_finds_waiters_that_a_signal_sent_home) {
    count_signal(SIGUSR1, SA_RESTART);
    start_waiters();
    for (int i = 0; i < WAITERS; i += 2)
        CHECK_EQUAL(pthread_kill(waiters[i], SIGUSR1), 0);
    expect_woken(0);
    CHECK_EQUAL(futex_wake(&word, WAITERS - 1), WAITERS - 1);
    expect_woken(WAITERS - 1);
    wake_the_rest(&word, 1);
}

THREAD_SCENARIO(bad_futex_calls_are_refused) {
    atomic_int *misaligned = (atomic_int *)((char *)&word + 1);
    CHECK_FAILS(futex_wait(&word, 1, NULL), EAGAIN);
    CHECK_FAILS(futex_wait(bad_pointer, 0, NULL), EFAULT);
    CHECK_FAILS(futex_wait(misaligned, 0, NULL), EINVAL);
    CHECK_FAILS(futex_wake(misaligned, 1), EINVAL);
    CHECK_EQUAL(futex_wake(bad_pointer, 1), 0);
    CHECK_FAILS(futex_wait_bits(&word, 0, 0, NULL), EINVAL);
    CHECK_FAILS(futex_wake_bits(&word, 1, 0), EINVAL);
    CHECK_FAILS(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE | FUTEX_CLOCK_REALTIME, 1), ENOSYS);
}

static atomic_long wakes_reported;
static atomic_long wakes_felt;
static atomic_int racing = WAITERS;

static void wait_briefly_or_wake(int index) {
    if (index == WAITERS) {
        for (; racing; pause_us(50))
            wakes_reported += MUST(futex_wake(&word, 1));
        return;
    }
    for (int round = 0; round < 500; round++) {
        long result = futex_wait(&word, 0, &(struct timespec){0, round % 200 * 1000});
        if (result == 0)
            wakes_felt++;
        else
            CHECK_FAILS(result, ETIMEDOUT);
    }
    racing--;
}

/* A wait may return 0 for no reason, but a wake that was counted may not be lost. */
SOLO_SCENARIO(wake_races_with_time_outs) {
    run_threads(WAITERS + 1, wait_briefly_or_wake);
    CHECK_BETWEEN(wakes_reported, 1, wakes_felt);
}
