/* Records the program's calls for `ferry profile`. They are made as they are. */
#pragma once

#include "control/reasons.h"
#include "frames.h"

extern bool tracing;

/* Nothing is recorded if the profiler has gone. */
void trace_start(void);

/* When Ferry leaves the process. A call that is under way then adds none of its own. */
void trace_stop(enum reason reason);

/* Tells the profiler why it misses a program: one that is about to be run, or with NULL this one.
 */
void trace_note_gap(const char *program, enum reason reason);

/* Makes a call that does not concern the gate, and records it. */
long trace_pass(const struct call *call, uintptr_t address, uintptr_t stack, uintptr_t base);

/* The same for any call, which `make` makes. It need not return. */
long trace_through(const struct call *call, const struct origin *origin,
                   long (*make)(const struct call *));

/* Just before the kernel hears of an exit or exec. */
void trace_thread_ends(bool with_process);
void trace_exec_begins(void);

/* On both sides of a fork or vfork. */
void trace_cloned(long result, bool shares_memory);
