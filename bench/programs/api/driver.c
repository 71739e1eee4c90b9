#include "driver.h"

#include "../clock.h"
#include "computation.h"
#include "options.h"

#include <dirent.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

/* The look that succeeds is no part of the wait: it pays for fetching the result's cache line. */
static long wait_for_last(const struct way *way) {
    long start = now_ns();
    long last_look = start;
    while (!way->is_last_done())
        last_look = now_ns();
    return last_look - start;
}

static void run_batches(const struct way *way, struct times *times) {
    long start = now_ns();
    for (int first = 0; first < the_round.count; first += the_round.per_batch) {
        way->post(the_round.calls + first, the_round.per_batch);
        if (way->collect) {
            times->waiting += wait_for_last(way);
            way->collect(the_round.per_batch);
        }
    }
    times->wall += now_ns() - start;
}

static void post_nothing(const struct call *calls, int count) {
    (void)calls;
    (void)count;
}

/* The baseline runs the same code and walks the same list, which disturbs the cache too. */
static const struct way no_calls = {.post = post_nothing};

/* Sends out what was computed, with at most `size` calls in flight. */
static void pass_on(const struct way *way, int index, uint64_t value) {
    const struct call *call = &the_round.calls[index];
    for (long at = 0; at < call->args[2]; at += sizeof value)
        memcpy((char *)call->args[1] + at, &value, sizeof value);
    if (way->collect && index >= options.size)
        way->collect(1);
    way->post(call, 1);
    if (way->collect && index == the_round.count - 1)
        way->collect(options.size);
}

/* The process's own clock is up to a tick behind for threads that are running on other cores. */
static long cpu_ns(void) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        err(1, "/proc/self/task");
    long total = 0;
    for (struct dirent *each; (each = readdir(threads));) {
        unsigned thread = strtoul(each->d_name, NULL, 10);
        if (thread)
            total += clock_ns(~thread << 3 | 6); /* what pthread_getcpuclockid computes */
    }
    closedir(threads);
    return total;
}

static long compute_and_call(const struct way *way) {
    long start = now_ns();
    for (int i = 0; i < the_round.count; i++)
        pass_on(way, i, compute(options.steps));
    return now_ns() - start;
}

static void run_overlap(const struct way *way, struct times *times) {
    times->undisturbed += compute_and_call(&no_calls);
    long cpu_before = cpu_ns();
    times->wall += compute_and_call(way);
    times->cpu += cpu_ns() - cpu_before;
}

/* Returns the time spent computing. */
__attribute__((noinline)) static long compute_between_calls(const struct way *way, int steps) {
    long total = 0;
    for (int i = 0; i < the_round.count; i++) {
        long start = now_ns();
        uint64_t value = compute(steps);
        total += now_ns() - start;
        pass_on(way, i, value);
    }
    return total;
}

/* Both runs are in one process, because how well memory fits a cache varies with its pages. */
static void run_disturbed(const struct way *way, struct times *times) {
    long clock_cost = compute_between_calls(&no_calls, 0);
    compute(options.memory / 8); /* The check of the last round emptied the caches. */
    long start = now_ns();
    long undisturbed = compute_between_calls(&no_calls, options.steps);
    long middle = now_ns();
    long computing = compute_between_calls(way, options.steps);
    long added = (now_ns() - middle) - (middle - start);

    times->undisturbed += undisturbed - clock_cost;
    times->computing += computing - clock_cost;
    times->wall += undisturbed - clock_cost + added;
}

const struct driver drivers[] = {
    {"batches", run_batches},
    {"overlap", run_overlap},
    {"disturbed", run_disturbed},
    {0},
};
