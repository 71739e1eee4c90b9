/* A thread of Ferry's own. glibc does not know of it, and it starts with every signal blocked. */
#pragma once

#include "base/sys.h"

struct extra_thread {
    int id;      /* the kernel clears it when the thread ends */
    int last_id; /* ...and this stays until it is joined */
    char *memory;
    void (*function)(void *);
    void *argument;
};

/* It inherits the caller's credentials and scheduling, and has a slot of counters. */
bool extra_thread_start(struct extra_thread *thread, void (*function)(void *), void *argument);

/* Returns when the kernel no longer counts it as a thread. */
void extra_thread_join(struct extra_thread *thread);

static inline void extra_thread_forked(struct extra_thread *thread) {
    thread->id = thread->last_id = 0;
}
