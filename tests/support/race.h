/* For scenarios in which both sides act at the same moment. A busy machine gets fewer rounds. */
#pragma once

#include "support/board.h"

/* Moves the caller to a processor that the other side does not use, if there are two. */
void race_start(enum side side);

/* The server's loop condition. After the last round it tells the peer so. */
bool race_goes_on(void);

/* Whether the server has had its last round. */
bool race_is_over(void);

/* As await_announcement, but without sleeping. False if the race ends first. */
bool race_await(void);

/* Computes for a random time, up to about that of a few system calls. */
void race_stagger(void);
