/* Receives signals, and starts the program's handlers as the kernel would have. */
#pragma once

#include "context.h"

void signals_start(void);
void signals_forked(void);

/* kill and rt_sigqueueinfo. */
long signals_send(const struct call *call);

/* Called by entry.S for a thread that leaves the gate with a signal parked. */
_Noreturn void signal_replay(const struct left_gate *registers);

/* For struct home_hooks. */
void *signals_parked_state(void *parked);
_Noreturn void signals_resume_at_home(void *interrupted, uint64_t mask, void *parked);
