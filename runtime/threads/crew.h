/*
 * The carriers, and the watchdog thread that keeps them moving. They start under load. When they no
 * longer pay, every thread goes home and they end, so an idle process is as it would be natively.
 */
#pragma once

#include "base/sys.h"

/* Whether threads may be borrowed now. */
extern bool crew_is_open;

/* Of the thread that started the crew, and so of every carrier. */
extern uint64_t crew_identity;

/* Whether it is open, or could be now. */
bool crew_start(uint64_t identity);

/* Whether an attempt to start has any chance. */
bool crew_may_start(void);

/* At home. Returns when the kernel no longer counts any of the crew as a thread. */
void crew_stop(void);

/* The same, for good. `why` follows "because" in the log. */
void crew_refuse(const char *why);
extern bool crew_is_refused;

void crew_forked(void);
