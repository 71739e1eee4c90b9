/*
 * Stands in for the gate, which cannot share a process with a sanitizer's library. It takes calls
 * by defining libc's functions, so it misses those that libc makes itself, and parks no signal.
 */
#pragma once

#include "base/call.h"

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))
#define LIBC(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

#define CALL_PADDED(number, a0, a1, a2, a3, a4, a5, ...) \
    (&(struct call){number,                              \
                    {(long)(a0), (long)(a1), (long)(a2), (long)(a3), (long)(a4), (long)(a5)}})
#define CALL(name, ...) CALL_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* Ferry's own threads, and any thread that is in a call, reach the kernel directly. */
extern THREAD_LOCAL bool is_in_ferry;

/* As the gate's dispatch: `make` gets the call unless a segment records it. */
long stand_in_dispatch(const struct call *call, long (*make)(const struct call *));

/* Missing from a program that runs natively. */
EXPORTED __attribute__((weak)) long stand_in_call(const struct call *call);

/* Before a thread's first call. */
void lifetime_begin(void);
