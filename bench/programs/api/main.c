/*
 * Makes one work's calls in one way, with its files in the current folder. Each line "SECONDS" on
 * standard input runs rounds for that long, and is answered by JSON: nanoseconds per operation.
 */
#include "../clock.h"
#include "computation.h"
#include "driver.h"
#include "options.h"

#include <err.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options options;

static const char usage[] =
    "usage: api-probe DRIVER WORK WAY SIZE OPERATIONS STEPS MEMORY CORE SYSCALL_CORE\n"
    "       api-probe instructions";

static const struct driver *find_driver(const char *name) {
    for (const struct driver *driver = drivers; driver->name; driver++)
        if (strcmp(driver->name, name) == 0)
            return driver;
    errx(2, "no driver is called %s", name);
}

static const struct work *find_work(const char *name) {
    for (const struct work *work = works; work->name; work++)
        if (strcmp(work->name, name) == 0)
            return work;
    errx(2, "no work is called %s", name);
}

static const struct way *find_way(const char *name) {
    const struct way *ways[] = {&plain_way, &segment_way, &multicall_way, &loop_way,
                                &async_way, &uring_way,   &sqpoll_way,    NULL};
    for (const struct way **way = ways; *way; way++)
        if (strcmp((*way)->name, name) == 0)
            return *way;
    errx(2, "no way is called %s", name);
}

static int parse_number(const char *text, long least, long most) {
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        errx(2, "%s is not a number from %ld to %ld", text, least, most);
    return (int)number;
}

static void parse_options(char **words) {
    options.size = parse_number(words[0], 1, MOST_IN_BATCH);
    options.operations = parse_number(words[1], options.size, INT_MAX);
    options.steps = parse_number(words[2], 0, INT_MAX);
    options.memory = parse_number(words[3], 1, INT_MAX);
    options.core = parse_number(words[4], 0, CPU_SETSIZE - 1);
    options.syscall_core = parse_number(words[5], 0, CPU_SETSIZE - 1);
    if (options.operations % options.size != 0)
        errx(2, "a round must be whole batches");
}

static void pin_this_thread(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(options.core, &cores);
    if (sched_setaffinity(0, sizeof cores, &cores) < 0)
        err(1, "sched_setaffinity");
}

static void report(const struct times *times, double operations) {
    printf("{\"operations\": %.0f, \"wall\": %f, \"waiting\": %f, \"cpu\": %f, "
           "\"computing\": %f, \"undisturbed\": %f}\n",
           operations, (double)times->wall / operations, (double)times->waiting / operations,
           (double)times->cpu / operations, (double)times->computing / operations,
           (double)times->undisturbed / operations);
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "instructions") == 0) {
        computation_open(4096);
        printf("%f\n", instructions_per_step());
        return 0;
    }
    if (argc != 10)
        errx(2, usage);
    const struct driver *driver = find_driver(argv[1]);
    const struct work *work = find_work(argv[2]);
    const struct way *way = find_way(argv[3]);
    parse_options(argv + 4);

    computation_open(options.memory);
    work->plan();
    if (way->open)
        way->open();
    pin_this_thread(); /* Only now, as a way may need the other core to be allowed. */

    for (double seconds; scanf("%lf", &seconds) == 1;) {
        struct times times = {0};
        long operations = 0;
        long end = now_ns() + (long)(seconds * 1e9);
        do {
            driver->run(way, &times);
            work->check();
            operations += options.operations;
        } while (now_ns() < end);
        report(&times, (double)operations);
    }
    return 0;
}
