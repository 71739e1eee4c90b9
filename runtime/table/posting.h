/* A table's calls on the polled engine: posted one by one, and collected later in their order. */
#pragma once

#include "table/table.h"

/* False if memory is short. */
bool table_can_post(struct table *table);

/* The call may not block. At most TABLE_CALLS can be out. */
void table_post(struct table *table, const struct call *call);

/* Takes the result of the earliest that is out. False if it is not done and `waits` is not set. */
bool table_collect(struct table *table, bool waits, long *result);

/* With nothing out: returns when the kernel counts no system call thread any more. */
void posting_stop(void);
void posting_forked(void);
