/* Takes Ferry out of a process altogether. */
#pragma once

#include "base/lock.h"
#include "control/reasons.h"

extern bool gate_retired;

/* Held across a fork, whose child could not finish what another thread has half undone. */
extern struct lock retire_lock;

/* Sends what is held, closes Ferry's descriptors, and gives the program back its code and its
 * signal handlers. Threads that are in the gate finish their calls; none enters it again. */
void gate_retire(enum reason reason);

/* Tells libferry that there is a gate to talk to. */
extern __attribute__((visibility("default"))) bool ferry_preload_is_active;
