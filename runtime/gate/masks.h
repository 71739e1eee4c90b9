/* Ferry needs SIGSEGV and SIGBUS at all times, so the program only believes that it blocks them. */
#pragma once

#include "context.h"

extern THREAD_LOCAL uint64_t blocked_faults;
extern THREAD_LOCAL uint64_t pending_faults; /* sent by kill while blocked */

/* Turns this thread's real block of the two into a believed one, and back. */
void masks_take_over(void);
void masks_hand_over(void);

void masks_raise_pending(void);

/* rt_sigprocmask, rt_sigpending and rt_sigreturn. */
long masks_change(const struct call *call);
long masks_pending(const struct call *call);
long masks_return_from_signal(struct gate_frame *frame);

/* The mask that a call such as ppoll puts in force while it waits. False if there is none. */
bool masks_during(const struct call *call, uint64_t *mask);
