/* Compiler interrupts: code from `ferry cc --interrupts` calls a handler every so many cycles, on
 * its own thread. All of this is per thread. See ferry_interrupt(3). */
#ifndef FERRY_INTERRUPT_H
#define FERRY_INTERRUPT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FERRY_INTERRUPT_SHORTEST 500 /* cycles */
#define FERRY_INTERRUPT_HANDLERS 8

/* Adds a handler, or changes its interval. `cycles` are those of the time-stamp counter. Returns 0,
 * -EINVAL for no handler or too short an interval, or -ENOSPC. */
int ferry_interrupt_register(uint64_t cycles, void (*handler)(void *), void *arg);

/* Removes all handlers. */
void ferry_interrupt_unregister(void);

/* Removes one. Returns 0 or -ENOENT. */
int ferry_interrupt_remove(void (*handler)(void *), void *arg);

/* These nest. The last enable runs the handlers that have come due. */
void ferry_interrupt_disable(void);
void ferry_interrupt_enable(void);

/* In a handler, the cycles from its last firing to this one. Elsewhere, those since any handler
 * last fired or was registered, or 0 if there is none. */
uint64_t ferry_interrupt_elapsed(void);

/* The code of a function between these two gets no probes. What it calls keeps its own. */
void ferry_probes_off(void);
void ferry_probes_on(void);

/* The same for a whole function. */
#ifdef __clang__
#define FERRY_NO_PROBES __attribute__((annotate("ferry_no_probes"), noinline))
#else
#define FERRY_NO_PROBES
#endif

#ifdef __cplusplus
}
#endif

#endif
