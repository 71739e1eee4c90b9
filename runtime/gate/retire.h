/* Takes Ferry out of a process altogether. */
#pragma once

#include "control/reasons.h"

#include <stdbool.h>

extern bool gate_retired;

/* Sends what is held, closes Ferry's descriptors, and gives the program back its code and its
 * signal handlers. Threads that are in the gate finish their calls; none enters it again. */
void gate_retire(enum reason reason);
