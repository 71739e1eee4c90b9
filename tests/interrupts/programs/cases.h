/* A program of cases runs them all, and names each that has passed. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
#include "support/check.h"

void add_case(const char *name, void (*function)(void));

/* A handler that adds one to the `volatile long` that it is given. */
void count(void *counter);
#ifdef __cplusplus
}
#endif

#include <ferry/interrupt.h>

#define CASE(name)                                              \
    static void name(void);                                     \
    __attribute__((constructor)) static void add_##name(void) { \
        add_case(#name, name);                                  \
    }                                                           \
    static void name(void)

#define APART __attribute__((noinline))
