/* What the programs of these benchmarks need before they start. */
#pragma once

#include <err.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static inline void pin_thread(int core) {
    cpu_set_t cores = {0};
    CPU_SET(core, &cores);
    if (sched_setaffinity(0, sizeof cores, &cores))
        err(1, "cannot run on core %d", core);
}

/* The list ends with NULL. */
static inline int choice_of(const char *word, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (!strcmp(word, names[i]))
            return i;
    errx(2, "unknown choice: %s", word);
}

/* Between two arrivals of a Poisson process, which is the same in every run. */
static inline long next_gap_ns(double per_second) {
    return (long)(-log(1 - drand48()) * 1e9 / per_second);
}
