/*
 * Shows in memory that a descriptor has been woken. It is a ring with one standing poll, whose work
 * is deferred: whoever wakes the descriptor sets a flag in the ring then and there, and nobody is
 * interrupted.
 */
#pragma once

#include "table/ring.h"

struct bell {
    struct ring *ring; /* NULL while it is closed */
    int fd;
    bool polling;
};

bool bell_open(struct bell *bell, int fd);
void bell_close(struct bell *bell);

/* Whether the descriptor has not been woken since the last reset. */
bool bell_is_silent(const struct bell *bell);

/* Only on the thread that opened it. */
void bell_reset(struct bell *bell);
