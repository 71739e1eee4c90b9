/* The ways in which each carried call can end. */
#include "cancellation.h"
#include "waits.h"

WAIT_SCENARIO(wait_is_woken) {
    later(wake, 0);
    CHECK_EQUAL(block(FOREVER), WOKEN);
    later(wake, 0);
    CHECK_EQUAL(block(PATIENCE_MS), WOKEN);
}

static void expect_time_out(enum family family, long limit_ms) {
    /* The kernel counts a socket's limit in ticks. */
    struct timespec tick;
    MUST(clock_getres(CLOCK_MONOTONIC_COARSE, &tick));
    long slack_us = family == RECEIVES || family == SENDS ? tick.tv_nsec / 1000 : 0;
    long began = read_clock_us(CLOCK_MONOTONIC);
    CHECK_EQUAL(block(limit_ms), TIMED_OUT);
    CHECK_BETWEEN(read_clock_us(CLOCK_MONOTONIC) - began, (limit_ms * 1000) - slack_us,
                  PATIENCE_MS * 1000);
}

WAIT_SCENARIO(wait_times_out) {
    expect_time_out(family, 1);
    expect_time_out(family, 3);
    expect_time_out(family, LONG_MS);
}

static void end_carriers_and_wake(int) {
    end_carriers(0);
    await_quiet();
    wake(0);
}

/* Ferry takes the last step's thread for another user, so first the carriers must become ours. */
static void end_carriers_later(void (*step)(int)) {
    await_step();
    await_quiet();
    end_carriers(0);
    later(step, 0);
}

WAIT_SCENARIO(wait_outlasts_its_carrier) {
    end_carriers_later(end_carriers);
    expect_time_out(family, 2 * SHORT_MS);
    if (family != SLEEPS) {
        end_carriers_later(end_carriers_and_wake);
        CHECK_EQUAL(block(FOREVER), WOKEN);
    }
}

static void expect_interruption(long limit_ms) {
    signals_here = 0;
    later(interrupt, gettid());
    CHECK_EQUAL(block(limit_ms), INTERRUPTED);
    CHECK_EQUAL(signals_here, 1);
}

WAIT_SCENARIO(wait_is_interrupted) {
    count_signal(SIGUSR1, 0);
    expect_interruption(FOREVER);
    expect_interruption(PATIENCE_MS);
}

static void interrupt_and_wake(int thread_id) {
    interrupt(thread_id);
    await_quiet();
    wake(0);
}

WAIT_SCENARIO(wait_restarts_only_as_natively) {
    count_signal(SIGUSR1, SA_RESTART);
    expect_interruption(PATIENCE_MS);
    if (family == POLLS || family == SLEEPS) {
        expect_interruption(FOREVER);
        return;
    }
    later(interrupt_and_wake, gettid());
    CHECK_EQUAL(block(FOREVER), WOKEN);
    CHECK_EQUAL(signals_here, 2);
}

static void send_harmless_signals(int thread_id) {
    interrupt(thread_id);
    MUST(tgkill(getpid(), thread_id, SIGUSR2));
    MUST(tgkill(getpid(), thread_id, SIGWINCH));
}

static void send_harmless_signals_and_wake(int thread_id) {
    send_harmless_signals(thread_id);
    await_quiet();
    wake(0);
}

WAIT_SCENARIO(wait_outlasts_blocked_and_ignored_signals) {
    count_signal(SIGUSR1, 0);
    CHECK(signal(SIGUSR2, SIG_IGN) != SIG_ERR);
    signals_here = 0;
    set_blocked(SIGUSR1, true);
    later(family == SLEEPS ? send_harmless_signals : send_harmless_signals_and_wake, gettid());
    if (family == SLEEPS)
        CHECK_EQUAL(block(SHORT_MS), TIMED_OUT);
    else
        CHECK_EQUAL(block(PATIENCE_MS), WOKEN);
    CHECK_EQUAL(signals_here, 0);
    set_blocked(SIGUSR1, false);
    REST_UNTIL(signals_here == 1);
}

static void block_for_ever(void) {
    allow_cancellation_anywhere(); /* a bare system call is no cancellation point */
    block(FOREVER);
}

WAIT_SCENARIO(wait_is_cancelled) {
    expect_clean_cancellation(block_for_ever, await_quiet);
    /* Nothing of the cancelled wait may be in the next one's way. */
    CHECK_EQUAL(block(1), TIMED_OUT);
}
