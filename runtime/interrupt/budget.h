/* What probes and the runtime agree on. A probe takes an estimate of its code's instructions off
 * the thread's budget, and calls the runtime when that falls below 0. */
#pragma once

/* After a call that may have taken any time, compiled code sets the budget to this. */
#define FERRY_BUDGET_UNKNOWN (-(1 << 30))

#if !defined(__cplusplus) && !defined(__ASSEMBLER__)
#include <stdint.h>

/* A program's own definition takes the place of libferry's, so that its probes need no look-up. */
extern __thread int32_t ferry_interrupt_budget
    __attribute__((tls_model("initial-exec"), visibility("default")));

/* Runs the handlers that are due, and sets a new budget. */
void ferry_interrupt_expire(void) __attribute__((visibility("default")));
#endif
