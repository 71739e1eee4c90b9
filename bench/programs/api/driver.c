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

/* Sends out what was computed, with at most `size` calls in flight. */
static void pass_on(const struct way *way, int index, uint64_t value) {
    const struct call *call = &the_round.calls[index];
    if (call->args[1])
        memcpy((void *)call->args[1], &value, sizeof value);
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

static void run_overlap(const struct way *way, struct times *times) {
    long cpu_before = cpu_ns();
    long start = now_ns();
    for (int i = 0; i < the_round.count; i++)
        pass_on(way, i, compute(options.steps));
    times->wall += now_ns() - start;
    times->cpu += cpu_ns() - cpu_before;

    start = now_ns();
    for (int i = 0; i < the_round.count; i++)
        compute(options.steps);
    times->undisturbed += now_ns() - start;
}

/* Without a way it makes no calls. Returns the time spent computing. */
static long compute_between_calls(const struct way *way, int steps) {
    long total = 0;
    for (int i = 0; i < the_round.count; i++) {
        long start = now_ns();
        uint64_t value = compute(steps);
        total += now_ns() - start;
        if (way)
            pass_on(way, i, value);
    }
    return total;
}

/* Both runs are in one process, because how well memory fits a cache varies with its pages. */
static void run_disturbed(const struct way *way, struct times *times) {
    long clock_cost = compute_between_calls(NULL, 0);
    compute(options.memory / 8); /* The check of the last round emptied the caches. */
    long start = now_ns();
    long undisturbed = compute_between_calls(NULL, options.steps);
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
