/* Signals reach the right thread, on the right stack, in time. */
#include "steps.h"
#include "support/text_files.h"

#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#define ROUNDS 1000
#define FILE_LIMIT (1 << 20)

static sem_t request;
static sem_t answer;

static void *expect_signal_before_each_request(void *) {
    for (int round = 1; round <= ROUNDS; round++) {
        while (sem_wait(&request) != 0)
            CHECK_EQUAL(errno, EINTR);
        getppid(); /* natively, a running thread takes a signal only when it enters the kernel */
        CHECK_EQUAL(signals_here, round);
        MUST(sem_post(&answer));
    }
    return NULL;
}

static void *expect_signal_before_wake(void *) {
    MUST(sem_wait(&request));
    CHECK_EQUAL(signals_here, 1);
    return NULL;
}

static void signal_and_post(pthread_t thread) {
    CHECK_EQUAL(pthread_kill(thread, SIGUSR1), 0);
    MUST(sem_post(&request));
}

static void prepare_requests(void) {
    count_signal(SIGUSR1, SA_RESTART);
    MUST(sem_init(&request, false, 0));
    MUST(sem_init(&answer, false, 0));
}

THREAD_SCENARIO(signal_comes_before_a_later_wake) {
    prepare_requests();
    for (int round = 0; round < 20; round++) {
        pthread_t thread = start_thread(expect_signal_before_wake, NULL);
        await_quiet();
        signal_and_post(thread);
        join_thread(thread);
    }
}

THREAD_SCENARIO(signal_is_not_overtaken_by_a_busy_thread) {
    prepare_requests();
    pthread_t thread = start_thread(expect_signal_before_each_request, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        signal_and_post(thread);
        MUST(sem_wait(&answer));
    }
    join_thread(thread);
}

THREAD_SCENARIO(own_signal_comes_before_the_call_returns) {
    count_signal(SIGUSR1, 0);
    for (int round = 1; round <= 100; round++) {
        nap();
        MUST(raise(SIGUSR1));
        CHECK_EQUAL(signals_here, round);
    }
}

static void take_process_signal(int index) {
    if (index == 0) {
        set_blocked(SIGUSR1, false);
        CHECK_FAILS(poll(NULL, 0, PATIENCE_MS), EINTR);
        CHECK_EQUAL(signals_here, 1);
    } else {
        CHECK_EQUAL(poll(NULL, 0, SHORT_MS), 0);
        CHECK_EQUAL(signals_here, 0);
    }
}

static void signal_process(int number) {
    MUST(kill(getpid(), number));
}

SOLO_SCENARIO(process_signal_finds_the_thread_that_takes_it) {
    count_signal(SIGUSR1, 0);
    set_blocked(SIGUSR1, true);
    later(signal_process, SIGUSR1);
    run_threads(6, take_process_signal);
}

static void write_beyond_the_limit(int index) {
    int file = MUST(open(FORMAT("file %d", index), O_WRONLY | O_CREAT, 0600));
    for (int round = 1; round <= 10; round++) {
        nap();
        CHECK_FAILS(pwrite(file, "!", 1, FILE_LIMIT), EFBIG);
        CHECK_EQUAL(signals_here, round);
    }
}

SOLO_SCENARIO(sigxfsz_goes_to_the_writer) {
    count_signal(SIGXFSZ, 0);
    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_LIMIT, FILE_LIMIT}));
    run_threads(4, write_beyond_the_limit);
}

static void expect_from_signalfd(int descriptor, int code) {
    struct signalfd_siginfo info;
    CHECK_EQUAL(poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, PATIENCE_MS), 1);
    CHECK_EQUAL(read(descriptor, &info, sizeof info), sizeof info);
    CHECK_EQUAL(info.ssi_signo, SIGUSR1);
    CHECK_EQUAL(info.ssi_code, code);
    CHECK_FAILS(read(descriptor, &info, sizeof info), EAGAIN);
}

/* What a signalfd holds depends on the thread that asks. */
SOLO_SCENARIO(signalfd_reports_the_threads_own) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    set_blocked(SIGUSR1, true);
    int descriptor = MUST(signalfd(-1, &set, SFD_NONBLOCK));
    later(signal_process, SIGUSR1);
    expect_from_signalfd(descriptor, SI_USER);
    later(interrupt, gettid());
    expect_from_signalfd(descriptor, SI_TKILL);
    interrupt(gettid());
    expect_from_signalfd(descriptor, SI_TKILL);
}

static atomic_int next_value;

static void expect_next_value(int, siginfo_t *info, void *) {
    CHECK_EQUAL(info->si_code, SI_QUEUE);
    CHECK_EQUAL(info->si_value.sival_int, next_value++);
}

static void *sleep_until_all_have_come(void *) {
    SLEEP_UNTIL(next_value == ROUNDS);
    return NULL;
}

THREAD_SCENARIO(queued_signals_keep_order_and_values) {
    set_handler(SIGRTMIN, expect_next_value, 0);
    pthread_t thread = start_thread(sleep_until_all_have_come, NULL);
    for (int value = 0; value < ROUNDS; value++) {
        CHECK_EQUAL(pthread_sigqueue(thread, SIGRTMIN, (union sigval){.sival_int = value}), 0);
        if (value % 10 == 0)
            pause_us(300);
    }
    join_thread(thread);
}

static _Thread_local stack_t own_stack;

static void sleep_on_own_stack(int, siginfo_t *, void *) {
    stack_t now;
    pause_ms(1);
    CHECK_BETWEEN((char *)&now - (char *)own_stack.ss_sp, 0, own_stack.ss_size);
    MUST(sigaltstack(NULL, &now));
    CHECK_EQUAL(now.ss_flags, SS_ONSTACK);
    if (++signals_here % 2) {
        /* A nested handler must start below this one. */
        volatile int mark = 42;
        signal_own_thread_after(CLOCK_MONOTONIC, 500);
        SLEEP_UNTIL(signals_here % 2 == 0);
        CHECK_EQUAL(mark, 42);
    }
}

static void take_signals_on_own_stack(int) {
    own_stack = use_signal_stack();
    for (int round = 1; round <= 5; round++) {
        signal_own_thread_after(CLOCK_MONOTONIC, 500);
        SLEEP_UNTIL(signals_here == 2 * round);
        stack_t now;
        MUST(sigaltstack(NULL, &now));
        CHECK(now.ss_sp == own_stack.ss_sp && now.ss_flags == 0);
    }
}

SOLO_SCENARIO(handlers_run_and_block_on_their_signal_stacks) {
    set_handler(SIGUSR1, sleep_on_own_stack, SA_ONSTACK | SA_NODEFER);
    run_threads(4, take_signals_on_own_stack);
}

static void *sleep_for_ever(void *) {
    pause_ms(PATIENCE_MS);
    FAIL("the process lives");
}

static void kill_a_sleeper(struct stage *) {
    pthread_t thread = start_thread(sleep_for_ever, NULL);
    await_quiet();
    CHECK_EQUAL(pthread_kill(thread, SIGUSR2), 0);
    sleep_for_ever(NULL);
}

SCENARIO(fatal_signal_ends_the_process, kill_a_sleeper, stand_by, .in_child = true,
         .killed_by = SIGUSR2)
