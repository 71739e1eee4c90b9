/*
 * The record of a server's random calls, which the variable SEED chooses.
 *
 * The trace depends on the seed alone. So no random choice may depend on timing, and a result that
 * does (a short count, EAGAIN) is checked against what the kernel may give, but is not traced.
 */
#pragma once

void trace_start(void);
void trace_finish(void);

/* `subject` numbers the connection or file. */
__attribute__((format(printf, 2, 3))) void trace(int subject, const char *format, ...);

/* The name of errno if the result is -1, or else the number. Valid until the next call. */
const char *describe(long result);

/* Until the peer announces that it is done, the server waits or computes, at random. */
void give_peer_a_turn(void);
