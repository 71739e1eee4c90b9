/*
 * Private futexes. A borrowed thread waits in a table here. One at home waits in the kernel as
 * ever, and is only counted in the table, so that a wake knows whether the kernel need hear of it.
 */
#pragma once

#include "base/call.h"

#include <linux/futex.h>

/* False if memory is short. A forked child starts with an empty table. */
bool futexes_start(void);

static inline int futex_command(const struct call *call) {
    return (int)call->arg[1] & FUTEX_CMD_MASK;
}

static inline bool futex_is_private_wait(const struct call *call) {
    return (call->arg[1] & FUTEX_PRIVATE_FLAG) &&
           (futex_command(call) == FUTEX_WAIT || futex_command(call) == FUTEX_WAIT_BITSET);
}

/* Any futex call, at home or on a carrier. */
long futex_call(const struct call *call);

/* The same for a vforked child, which may not trust any descriptor. */
long futex_call_vforked(const struct call *call, long (*make)(const struct call *));
