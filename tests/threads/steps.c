#include "steps.h"

#include "support/tasks.h"

#include <stdlib.h>
#include <sys/syscall.h>

#define STEADY_LOOKS 3 /* one look can miss a thread on its way between home and a carrier */
#define SMALL_STACK (256 * 1024)

void *const bad_pointer = (void *)8;

void nap(void) {
    pause_us(100);
}

void nap_for_ever(void) {
    for (;;)
        nap();
}

void rest_ms(long milliseconds) {
    sigset_t none;
    sigemptyset(&none);
    struct timespec time = timespec_of_us(milliseconds * 1000);
    sigtimedwait(&none, NULL, &time);
}

void await_quiet(void) {
    for (int look = 0; look < STEADY_LOOKS; look++) {
        rest_ms(1);
        REST_UNTIL(count_tasks_with("State:\tR") <= 1);
    }
}

struct job {
    void (*run)(int);
    int argument;
    pthread_t thread;
};

static void *run_job(void *shared) {
    const struct job *job = shared;
    job->run(job->argument);
    return NULL;
}

static atomic_bool step_is_pending;

static void *run_job_once_quiet(void *job) {
    await_quiet();
    run_job(job);
    free(job);
    step_is_pending = false;
    return NULL;
}

void await_step(void) {
    REST_UNTIL(!step_is_pending);
}

void later(void (*step)(int), int argument) {
    await_step();
    step_is_pending = true;
    struct job *job = malloc(sizeof *job);
    CHECK(job);
    *job = (struct job){.run = step, .argument = argument};
    CHECK_EQUAL(pthread_detach(start_thread(run_job_once_quiet, job)), 0);
}

void say_hello(int descriptor) {
    send_text(descriptor, "hello");
}

void interrupt(int thread_id) {
    MUST(tgkill(getpid(), thread_id, SIGUSR1));
}

/* Unlike glibc's setuid, the bare call sends no signal. */
void end_carriers(int) {
    MUST(syscall(SYS_setuid, getuid()));
}

void *expect_hello(void *descriptor) {
    expect_text(*(int *)descriptor, "hello");
    return NULL;
}

void run_threads(int count, void (*run)(int)) {
    pthread_attr_t small;
    CHECK_EQUAL(pthread_attr_init(&small), 0);
    CHECK_EQUAL(pthread_attr_setstacksize(&small, SMALL_STACK), 0);
    struct job *jobs = calloc(count, sizeof *jobs);
    CHECK(jobs);
    for (int i = 0; i < count; i++) {
        jobs[i] = (struct job){.run = run, .argument = i};
        CHECK_EQUAL(pthread_create(&jobs[i].thread, &small, run_job, &jobs[i]), 0);
    }
    for (int i = 0; i < count; i++)
        join_thread(jobs[i].thread);
    free(jobs);
}

void set_handler(int number, void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    MUST(sigaction(number, &action, NULL));
}

void set_blocked(int number, bool blocked) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    CHECK_EQUAL(pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL), 0);
}

_Thread_local volatile sig_atomic_t signals_here;

static void count_here(int, siginfo_t *, void *) {
    signals_here++;
}

void count_signal(int number, int flags) {
    set_handler(number, count_here, flags);
}

void signal_own_thread_after(clockid_t clock, long microseconds) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = gettid();
    timer_t timer;
    MUST(timer_create(clock, &event, &timer));
    MUST(timer_settime(timer, 0, &(struct itimerspec){.it_value = timespec_of_us(microseconds)},
                       NULL));
}

stack_t use_signal_stack(void) {
    stack_t stack = {.ss_sp = malloc(SMALL_STACK), .ss_size = SMALL_STACK};
    MUST(sigaltstack(&stack, NULL));
    return stack;
}

void compute_us(long microseconds) {
    long end = read_clock_us(CLOCK_MONOTONIC) + microseconds;
    COMPUTE_UNTIL(read_clock_us(CLOCK_MONOTONIC) > end);
}
