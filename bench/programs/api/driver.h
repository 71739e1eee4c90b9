/* A driver takes a way through one round, and times it. */
#pragma once

#include "way.h"

/* Sums of nanoseconds. Each driver adds to those that it measures. */
struct times {
    long wall;
    long waiting;     /* for calls that another core is making */
    long cpu;         /* of all threads */
    long computing;   /* between the calls */
    long undisturbed; /* the same computing, with no calls */
};

struct driver {
    const char *name;
    void (*run)(const struct way *way, struct times *times);
};

extern const struct driver drivers[];
