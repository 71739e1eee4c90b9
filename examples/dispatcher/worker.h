/* The latency-critical service: a process that polls its ring while it has a core, and sleeps in
 * the kernel while it has none. All of these are for the dispatcher's process. */
#pragma once

#include "ring.h"

#include <sys/resource.h>
#include <sys/types.h>

struct channel {
    struct ring requests, replies;
    _Atomic uint32_t granted; /* a futex, which only the dispatcher writes */
};

struct worker {
    struct channel *channel; /* shared */
    pid_t pid;
};

/* It starts without a grant, and ends when the caller does. */
struct worker worker_start(long work_rounds);
void worker_make_realtime(const struct worker *worker);

bool worker_has_core(const struct worker *worker);
void worker_grant_core(struct worker *worker);
void worker_take_core_back(struct worker *worker);

void worker_exit_if_dead(const struct worker *worker);

/* Returns what it used, by the kernel's books. */
struct rusage worker_stop(struct worker *worker);
