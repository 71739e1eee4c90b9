/* A thread's CPU time includes what it used on a carrier, and nothing that others used there. */
#include "steps.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/times.h>
#include <sys/wait.h>

#define BUSY_MS 50

static long usage_ms(int who) {
    struct rusage usage;
    MUST(getrusage(who, &usage));
    return ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000) +
           ((usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000);
}

static atomic_int phase;

/* In slices too short for the watchdog, so that nearly all of it is done on a carrier. */
static void *work_in_slices(void *) {
    long began = read_clock_us(CLOCK_PROCESS_CPUTIME_ID);
    while (read_clock_us(CLOCK_PROCESS_CPUTIME_ID) - began < 4 * BUSY_MS * 1000) {
        for (int slice = 0; slice < 20; slice++, pause_us(10))
            compute_us(500);
    }
    phase++;
    SLEEP_UNTIL(phase == 2);
    CHECK_BETWEEN(read_clock_us(CLOCK_THREAD_CPUTIME_ID) / 1000, BUSY_MS, PATIENCE_MS);
    CHECK_BETWEEN(usage_ms(RUSAGE_THREAD), BUSY_MS, usage_ms(RUSAGE_SELF));
    return NULL;
}

THREAD_SCENARIO(cpu_time_goes_to_the_thread_that_used_it) {
    pthread_t worker = start_thread(work_in_slices, NULL);
    clockid_t clock;
    CHECK_EQUAL(pthread_getcpuclockid(worker, &clock), 0);
    for (long before = 0; phase == 0; pause_ms(10)) {
        long now = read_clock_us(clock);
        CHECK(now >= before);
        before = now;
    }
    CHECK_BETWEEN(read_clock_us(clock) / 1000, BUSY_MS, usage_ms(RUSAGE_SELF));
    CHECK_BETWEEN(read_clock_us(CLOCK_THREAD_CPUTIME_ID) / 1000, 0, BUSY_MS);
    CHECK_BETWEEN(usage_ms(RUSAGE_THREAD), 0, BUSY_MS);
    phase++;
    join_thread(worker);
}

static void work_a_little(void) {
    compute_us(200);
    nap();
}

THREAD_SCENARIO(thread_cpu_timer_fires) {
    count_signal(SIGUSR1, 0);
    nap();
    signal_own_thread_after(CLOCK_THREAD_CPUTIME_ID, BUSY_MS * 1000);
    REPEAT_UNTIL(signals_here, work_a_little());
    /* A timer that counted only the time at home would take far longer. */
    CHECK_BETWEEN(read_clock_us(CLOCK_THREAD_CPUTIME_ID) / 1000, BUSY_MS, 4 * BUSY_MS);
}

/* It may lag behind neither a finer clock that was read before, nor a child that has ended. */
THREAD_SCENARIO(times_keeps_up) {
    const long tick_ms = 1000 / sysconf(_SC_CLK_TCK);
    struct tms used;
    clock_t before = times(NULL);
    for (int round = 0; round < 200; round++) {
        work_a_little();
        long least = round % 4 ? 0 : (usage_ms(RUSAGE_SELF) / tick_ms) - 1;
        clock_t now = times(&used);
        CHECK(now >= before);
        CHECK(used.tms_utime + used.tms_stime >= least);
        before = now;
    }
    CHECK_FAILS(syscall(SYS_times, bad_pointer), EFAULT);

    pid_t child = MUST(fork());
    if (child == 0) {
        times(&used);
        CHECK_BETWEEN((used.tms_utime + used.tms_stime) * tick_ms, 0, BUSY_MS / 2);
        while (usage_ms(RUSAGE_SELF) < BUSY_MS)
            compute_us(1000);
        _exit(0);
    }
    MUST(waitid(P_PID, child, NULL, WEXITED | WNOWAIT));
    times(&used);
    CHECK_EQUAL(used.tms_cutime + used.tms_cstime, 0);
    expect_child_end(child, 0);
    times(&used);
    CHECK(used.tms_cutime + used.tms_cstime > 0);
}
