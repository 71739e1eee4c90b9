#pragma once

enum { MOST_IN_BATCH = 256 };

extern struct options {
    int size;         /* operations in a batch, or in flight */
    int operations;   /* in a round */
    int steps;        /* of the computation, before each call */
    int memory;       /* bytes that the computation reads */
    int core;         /* of the calling thread */
    int syscall_core; /* of the threads that make calls for it */
} options;
