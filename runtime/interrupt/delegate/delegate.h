/*
 * The data belong to whoever has the lock. That is normally the owner, in whose cache the lock then
 * stays. A caller that gets no answer takes it and serves everyone, so an owner may block or end.
 */
#pragma once

#include "base/lock.h"
#include "interrupt/delegate/lines.h"

#include <pthread.h>

#define OWNER_SPIN_CYCLES (300 * CYCLES_PER_US)

/* A host's default intervals, in cycles. It counts as idle after so many looks in vain. */
#define BUSY_INTERVAL 1000
#define IDLE_INTERVAL 5000
#define LOOKS_TO_IDLE 64

enum presence { OWNER_AWAY, OWNER_SERVING, OWNER_ASLEEP, OWNER_DISMISSED };

struct ferry_delegate {
    /* Rarely written. */
    void *data;
    int presence; /* a futex. Only a hint to callers, of whether to wait */
    uint64_t patience;
    bool adapts; /* its host's interval */
    struct caller *host;

    /* Under the lock of the list of all. */
    enum { NO_THREAD, HAS_THREAD, JOINING_THREAD } dedication;
    pthread_t thread;
    struct ferry_delegate *next, **link;

    OWN_PAIR struct lock lock;
    uint64_t served_at; /* by a caller, while the owner slept */

    OWN_PAIR uint64_t idle_looks; /* the owner's */
    struct lines lines;
};

/* A thread. */
struct caller {
    unsigned number_plus_one; /* 0 until it needs one */
    bool is_waiting;          /* its line is in use */
    bool is_serving;
};

extern THREAD_LOCAL struct caller own_caller;

/* For the owner: serves what is out, and returns whether there was anything. */
bool delegate_look(struct ferry_delegate *delegate);
void delegate_on_interrupt(void *argument);

/* Only if it is `from`, so that a dismissal stays. */
void delegate_change_presence(struct ferry_delegate *delegate, int from, int to);
