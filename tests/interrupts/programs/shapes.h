/* A shape spins until the handler has fired often enough, which takes a probe on its path. */
#pragma once

#include "cases.h"

#ifdef __cplusplus
extern "C" {
#endif
extern volatile long firings, never, sink;
void start_firing(void);

/* These two call each other from two files. */
int here(long depth);
int there(long depth);
#ifdef __cplusplus
}
#endif

#define DONE (firings >= 20)

#define SHAPE(name) SHAPE_WITH(APART, name)
#define SHAPE_WITH(attributes, name)          \
    attributes static void spin_##name(void); \
    CASE(name) {                              \
        start_firing();                       \
        spin_##name();                        \
        CHECK(DONE);                          \
    }                                         \
    static void spin_##name(void)

#define RECURS_OR_CALLS(name, other)                      \
    int name(long depth) {                                \
        if (never)                                        \
            return name(depth - 1) * name(depth - 2) + 1; \
        if (DONE)                                         \
            return 0;                                     \
        __attribute__((musttail)) return other(depth);    \
    }
