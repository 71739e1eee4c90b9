/* Remaining times, and times and pointers that the kernel refuses. */
#include "futex.h"
#include "pairs.h"
#include "steps.h"

#include <limits.h>
#include <poll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>

#define LIMIT_S 100

static const struct timespec bad_times[] = {{0, -1}, {0, 1000000000}, {-1, 0}};

/* Some time has passed, but no more than the clock shows. */
static void expect_left(long seconds, long microseconds, long began_us) {
    long passed_us = read_clock_us(CLOCK_MONOTONIC) - began_us;
    CHECK_BETWEEN((LIMIT_S * 1000000L) - (seconds * 1000000) - microseconds, 1, passed_us + 2);
}

THREAD_SCENARIO(sleep_reports_what_is_left) {
    count_signal(SIGUSR1, 0);
    struct timespec time = {LIMIT_S, 0};
    long began = read_clock_us(CLOCK_MONOTONIC);
    later(interrupt, gettid());
    CHECK_FAILS(nanosleep(&time, &time), EINTR);
    expect_left(time.tv_sec, time.tv_nsec / 1000, began);

    later(interrupt, gettid());
    CHECK_FAILS(nanosleep(&time, bad_pointer), EFAULT);

    /* Neither a deadline nor a full sleep writes it. */
    struct timespec left = {7, 7};
    time = timespec_of_us(began + (LIMIT_S * 1000000L));
    later(interrupt, gettid());
    CHECK_EQUAL(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, &left), EINTR);
    MUST(nanosleep(&(struct timespec){0, 1000000}, &left));
    CHECK(left.tv_sec == 7 && left.tv_nsec == 7);
}

THREAD_SCENARIO(select_reports_what_is_left) {
    count_signal(SIGUSR1, 0);
    struct pair pair = tcp_pair(stage);
    for (int interrupted = 1; interrupted >= 0; interrupted--) {
        fd_set readable;
        FD_ZERO(&readable);
        FD_SET(pair.near, &readable);
        struct timeval time = {LIMIT_S, 0};
        long began = read_clock_us(CLOCK_MONOTONIC);
        later(interrupted ? interrupt : say_hello, interrupted ? gettid() : pair.far);
        CHECK_EQUAL(syscall(SYS_select, pair.near + 1, &readable, NULL, NULL, &time),
                    interrupted ? -1 : 1);
        CHECK(FD_ISSET(pair.near, &readable));
        expect_left(time.tv_sec, time.tv_usec, began);
    }
    struct timeval time = {0, SHORT_MS * 1000};
    CHECK_EQUAL(select(0, NULL, NULL, NULL, &time), 0);
    CHECK(!timerisset(&time));
}

/* glibc's wrapper hides this. */
THREAD_SCENARIO(ppoll_reports_what_is_left) {
    struct pair pair = tcp_pair(stage);
    struct pollfd entry = {.fd = pair.near, .events = POLLIN};
    struct timespec time = {LIMIT_S, 0};
    long began = read_clock_us(CLOCK_MONOTONIC);
    later(say_hello, pair.far);
    CHECK_EQUAL(syscall(SYS_ppoll, &entry, 1, &time, NULL, 0), 1);
    expect_left(time.tv_sec, time.tv_nsec / 1000, began);
}

static void expect_time_refused(const struct timespec *time, int error) {
    atomic_int word = 0;
    CHECK_FAILS(syscall(SYS_nanosleep, time, NULL), error);
    CHECK_FAILS(syscall(SYS_clock_nanosleep, CLOCK_REALTIME, TIMER_ABSTIME, time, NULL), error);
    CHECK_FAILS(syscall(SYS_ppoll, NULL, 0, time, NULL, 0), error);
    CHECK_FAILS(syscall(SYS_pselect6, 0, NULL, NULL, NULL, time, NULL), error);
    CHECK_FAILS(futex_wait(&word, 0, time), error);
    CHECK_FAILS(futex_wait(&word, 1, time), error);
    CHECK_FAILS(futex_wait_bits(&word, 1, 0, time), error);
}

THREAD_SCENARIO(bad_times_are_refused) {
    for (int i = 0; i < COUNT_OF(bad_times); i++)
        expect_time_refused(&bad_times[i], EINVAL);
    expect_time_refused(bad_pointer, EFAULT);
    CHECK_FAILS(syscall(SYS_nanosleep, NULL, NULL), EFAULT);
    CHECK_FAILS(syscall(SYS_select, 0, NULL, NULL, NULL, &(struct timeval){-1, 0}), EINVAL);
    CHECK_FAILS(syscall(SYS_select, 0, NULL, NULL, NULL, &(struct timeval){0, -1}), EINVAL);
    CHECK_FAILS(syscall(SYS_select, 0, NULL, NULL, NULL, bad_pointer), EFAULT);
    CHECK_EQUAL(clock_nanosleep(12345, 0, &(struct timespec){0, 1}, NULL), EINVAL);
    CHECK_EQUAL(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &(struct timespec){0, 1}, NULL), ENOTSUP);
}

THREAD_SCENARIO(times_that_have_passed) {
    atomic_int word = 0;
    const struct timespec zero = {0, 0};
    MUST(nanosleep(&zero, NULL));
    CHECK_EQUAL(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &zero, NULL), 0);
    CHECK_EQUAL(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &zero, NULL), 0);
    CHECK_FAILS(futex_wait(&word, 0, &zero), ETIMEDOUT);
    CHECK_FAILS(futex_wait(&word, 1, &zero), EAGAIN);
    CHECK_FAILS(futex_wait_bits(&word, 1, FUTEX_CLOCK_REALTIME, &zero), ETIMEDOUT);
    CHECK_EQUAL(poll(&(struct pollfd){.fd = stage->other, .events = POLLPRI}, 1, 0), 0);
}

THREAD_SCENARIO(huge_times_do_not_wrap) {
    count_signal(SIGUSR1, 0);
    /* The second is the first number of seconds whose nanoseconds do not fit in 64 bits. */
    static const long seconds[] = {LONG_MAX, 18446744074};
    atomic_int word = 0;
    for (int i = 0; i < COUNT_OF(seconds); i++) {
        const struct timespec time = {seconds[i], 0};
        later(interrupt, gettid());
        CHECK_FAILS(nanosleep(&time, NULL), EINTR);
        later(interrupt, gettid());
        CHECK_EQUAL(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL), EINTR);
        later(interrupt, gettid());
        CHECK_FAILS(futex_wait(&word, 0, &time), EINTR);
        later(interrupt, gettid());
        CHECK_FAILS(ppoll(NULL, 0, &time, NULL), EINTR);
    }
}

static void sleep_in_turns(int index) {
    for (int round = 0; round < 10; round++) {
        long time_us = 1 + ((index * 7919 + round * 104729) % 10000);
        long began = read_clock_us(CLOCK_MONOTONIC);
        pause_us(time_us);
        CHECK_BETWEEN(read_clock_us(CLOCK_MONOTONIC) - began, time_us, PATIENCE_MS * 1000);
    }
}

SOLO_SCENARIO(many_sleeps_are_never_early) {
    run_threads(100, sleep_in_turns);
}

static void stop_and_continue(int process) {
    pid_t child = MUST(fork());
    if (child == 0) {
        MUST(kill(process, SIGSTOP));
        rest_ms(SHORT_MS);
        MUST(kill(process, SIGCONT));
        _exit(0);
    }
    expect_child_end(child, 0);
}

static void stop_and_say_hello(int socket) {
    stop_and_continue(getpid());
    say_hello(socket);
}

THREAD_SCENARIO(waits_outlast_a_stop) {
    struct pair pair = tcp_pair(stage);
    later(stop_and_say_hello, pair.far);
    expect_text(pair.near, "hello");
    later(stop_and_say_hello, pair.far);
    CHECK_EQUAL(poll(&(struct pollfd){.fd = pair.near, .events = POLLIN}, 1, PATIENCE_MS), 1);
}
