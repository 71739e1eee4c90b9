/* All that the network's side and the application share: a queue of computations. It needs no
 * lock, so the network's side may be a thread or a handler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_JOBS = 1024 }; /* submitted and not yet collected */

struct job {
    long rounds;
    uint64_t result;
};

/* For the network's side. Jobs come back in order; NULL means that none is ready. */
void jobs_submit(struct job *job);
struct job *jobs_collect(void);
unsigned jobs_finished(void); /* and not yet collected */

/* For the application. Returns false if there was nothing to do. */
bool jobs_compute_one(void);

/* For both. It counts the one that is being computed. */
unsigned jobs_unfinished(void);
