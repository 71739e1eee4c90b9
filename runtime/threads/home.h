/* What a thread's own kernel thread does while the thread is borrowed. */
#pragma once

#include "threads/thread.h"

/* The gate's part. Those after the first run on the side stack, when the thread is back. */
struct home_hooks {
    void (*prepare)(void);               /* before a thread is first borrowed */
    void *(*signal_state)(void *parked); /* where a parked signal keeps the vector registers */
    void (*resume)(void *interrupted, uint64_t mask, void *parked); /* does not return */
    void (*returned)(enum counter reason);                          /* filled in by the policy */
};
extern struct home_hooks home_hooks;

/* For a thread that is counted in threads_away. Returns on a carrier, unless it cannot leave now.
 */
void home_leave(void);

/* Whether a signal that has come to a carrier is from a home that wants its thread back. */
bool home_has_kicked(const siginfo_t *info);

/* glibc gives a new thread no restartable sequences if its creator seemed to have none. */
void home_register_sequences(void);

/* Whether this is the area that glibc registers for them. */
bool home_knows_sequences(long area);
