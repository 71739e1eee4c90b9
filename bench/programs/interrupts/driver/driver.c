/* Gives every thread of an unmodified program a handler that counts. Link with
 * --wrap=pthread_create. It is set by the environment:
 *
 *   DRIVER_INTERVAL     in the unit of the way that is linked; without it there is no handler
 *   DRIVER_BIN_CYCLES   also keep a histogram of the intervals, with bins so wide
 *   DRIVER_MOST_CPU_NS  when the timer's way ends the process, with no report
 *   DRIVER_REPORT       a file, to which each process adds a line of JSON */
#include "driver.h"

#include "../../clock.h"
#include "way.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

#define BINS 2001 /* the last takes all that is longer */

struct start {
    void *(*function)(void *);
    void *argument;
};

static long interval, bin_cycles, start_ns;
static uint64_t start_cycles;
static atomic_long all_firings, all_cpu_ns, all_bins[BINS];

static __thread bool is_started;
static __thread long firings, start_cpu_ns;
static __thread uint64_t last_firing;
static __thread unsigned bins[BINS];

long driver_setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static void count(void *unused) {
    (void)unused;
    firings++;
}

static void count_and_record(void *unused) {
    uint64_t now = __rdtsc();
    uint64_t bin = (now - last_firing) / bin_cycles;
    bins[bin < BINS ? bin : BINS - 1]++;
    last_firing = now;
    count(unused);
}

static void start_thread(void) {
    is_started = true;
    start_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    last_firing = __rdtsc();
    if (interval)
        way_start(interval, bin_cycles ? count_and_record : count);
}

static void stop_thread(void *unused) {
    (void)unused;
    if (!is_started)
        return;
    is_started = false;
    if (interval)
        way_stop();
    all_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
    all_firings += firings;
    for (int i = 0; bin_cycles && i < BINS; i++)
        all_bins[i] += bins[i];
}

static void *run_thread(void *boxed) {
    struct start start = *(struct start *)boxed;
    free(boxed);
    void *result = NULL;
    start_thread();
    pthread_cleanup_push(stop_thread, NULL);
    result = start.function(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
    struct start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){function, argument};
    int error = __real_pthread_create(thread, attributes, run_thread, start);
    if (error)
        free(start);
    return error;
}

__attribute__((destructor)) static void report(void) {
    stop_thread(NULL);
    const char *path = getenv("DRIVER_REPORT");
    if (!path)
        return;
    double cycles_per_ns = (double)(__rdtsc() - start_cycles) / (double)(now_ns() - start_ns);
    FILE *file = fopen(path, "a");
    if (!file)
        err(1, "%s", path);
    fprintf(file, "{\"firings\": %ld, \"cpu_ns\": %ld, \"cycles_per_ns\": %f, ", (long)all_firings,
            (long)all_cpu_ns, cycles_per_ns);
    fputs("\"bins\": [", file);
    for (int i = 0; bin_cycles && i < BINS; i++)
        fprintf(file, "%s%ld", i ? "," : "", (long)all_bins[i]);
    fputs("]}\n", file);
    fclose(file);
}

__attribute__((constructor)) static void start_process(void) {
    interval = driver_setting("DRIVER_INTERVAL");
    bin_cycles = driver_setting("DRIVER_BIN_CYCLES");
    start_ns = now_ns();
    start_cycles = __rdtsc();
    start_thread();
}
