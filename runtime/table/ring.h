/* The ring engine. Every call completes inside the submit, so nothing is ever in flight. */
#pragma once

#include "base/call.h"

struct ring;

/* Returns 0 or a negative errno. */
int ring_open(struct ring **opened, unsigned entries);

/* Safe in a forked child: it touches nothing that is shared with the parent. */
void ring_close(struct ring *ring);

/* Runs the first calls of a list in one crossing, and returns how many. */
unsigned ring_run(struct ring *ring, const struct call *calls, long *results, unsigned count);
