/* Cheaper equivalents of the calls at `list->next`. Each records the results of those that it
 * stood in for, which may be none, and leaves the rest to be made plainly. */
#pragma once

#include "api/multicall/list.h"

/* Neighbouring writes to `fd` as one. */
void shortcut_writes(struct list *list, int fd);

/* Seeks and the reads or writes behind them as pread and pwrite. */
void shortcut_seeks(struct list *list, int fd);

/* Between two rounds of a loop of two calls: more rounds as copy_file_range, added to the totals.
 */
void shortcut_copy(const struct list *list);

/* By then a loop has run long enough to pay for that attempt. */
#define COPY_AFTER_ROUNDS 32
