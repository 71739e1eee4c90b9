/* Receives signals, and starts the program's handlers as the kernel would have. */
#pragma once

#include "context.h"

#define LARGEST_SIGNAL_FRAME (16 * 1024)

void signals_start(void);
void signals_forked(void);

/* kill and rt_sigqueueinfo. */
long signals_send(const struct call *call);

/* Called by entry.S for a thread that leaves the gate with a signal parked. */
_Noreturn void signal_replay(const struct left_gate *registers);
