/* The batch jobs. They know nothing of the dispatcher. */
#pragma once

#include <stdint.h>

/* One pass takes a few milliseconds, and always has the same result. */
typedef uint64_t batch_job(void);

batch_job batch_sort; /* calls, branches and memory */
batch_job batch_hash; /* a tight loop */
