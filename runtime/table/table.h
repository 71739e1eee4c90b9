/* The call table: calls that cannot block, run together by one of the engines. */
#pragma once

#include "base/call.h"
#include "control/settings.h"

#define TABLE_CALLS 32

struct table {
    unsigned count;
    struct call calls[TABLE_CALLS];
    long results[TABLE_CALLS];
    struct ring *ring;
    bool ring_refused;
    struct page *page;  /* for the polled engine */
    unsigned collected; /* of the calls posted there */
};

/* The engine of this process. The first call chooses it. */
enum engine table_engine(void);

/* Runs every call, in order, and fills in the results. Only a thread of the program may be
 * allowed the ring: it takes a descriptor for a moment. */
void table_run(struct table *table, bool may_use_ring);

/* Gives up the table's ring. Only a forked child makes another. */
void table_close_ring(struct table *table);
