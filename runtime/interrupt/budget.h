/* What probes and the runtime agree on. A probe takes an estimate of its code's instructions off
 * the thread's budget, and calls the runtime when that falls below 0. */
#pragma once

/* So that most charges fit a byte of the instruction. */
#define FERRY_INSTRUCTIONS_PER_UNIT 4

/* After a call that may have taken any time, compiled code sets the budget to this. */
#define FERRY_BUDGET_UNKNOWN (-(1 << 30))

#if !defined(__cplusplus) && !defined(__ASSEMBLER__)
#include <stdint.h>

/* A program's own definition takes the place of libferry's, so that its probes need no look-up. */
extern __thread int32_t ferry_interrupt_budget
    __attribute__((tls_model("initial-exec"), visibility("default")));

/* Runs the handlers that are due, and returns a new budget. The caller's may be in a register, or
 * in a program that hides its symbols. */
int32_t ferry_interrupt_expire(int32_t left) __attribute__((visibility("default")));
#endif
