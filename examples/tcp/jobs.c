#include "jobs.h"

#include "examples/work.h"

#include <stdatomic.h>
#include <stddef.h>

static struct job *queue[MOST_JOBS];
static atomic_uint submitted, computed; /* each has one writer */
static unsigned collected;

void jobs_submit(struct job *job) {
    queue[submitted % MOST_JOBS] = job;
    atomic_store_explicit(&submitted, submitted + 1, memory_order_release);
}

struct job *jobs_collect(void) {
    return jobs_finished() ? queue[collected++ % MOST_JOBS] : NULL;
}

unsigned jobs_finished(void) {
    return computed - collected;
}

bool jobs_compute_one(void) {
    if (!jobs_unfinished())
        return false;
    struct job *job = queue[computed % MOST_JOBS];
    job->result = work(1, job->rounds);
    atomic_store_explicit(&computed, computed + 1, memory_order_release);
    return true;
}

unsigned jobs_unfinished(void) {
    return submitted - computed;
}
