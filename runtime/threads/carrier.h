/* A kernel thread of Ferry's that runs borrowed threads, each until it blocks. */
#pragma once

#include "process/extra_thread.h"
#include "threads/queue.h"

enum departure {
    DEPARTURE_BLOCKS,
    DEPARTURE_YIELDS,    /* to all that are ready */
    DEPARTURE_GIVES_WAY, /* to the favoured one alone */
    DEPARTURE_HOME,
};

struct carrier {
    struct queue ready;
    struct thread *current;
    long busy_since;        /* the last switch; 0 while it sleeps */
    unsigned long switches; /* ever */

    /* These are for the carrier and the thread that it runs. */
    enum departure departure;
    struct thread *favoured; /* ready, and runs next */
    long polled_at;
    long charged_until;
    long cpu_spent; /* on threads, or known to have been spent otherwise */
    long cpu_read_at;
    void *stack_pointer;
    void *thread_pointer;
    struct executor *executor;
    struct counter_slot *counters;

    struct extra_thread kernel_thread;
    char signal_stack[2 * LARGEST_SIGNAL_FRAME];
} __attribute__((aligned(64)));

/* Never freed. */
extern struct carrier *carriers[];
extern unsigned carrier_count;

/* Returns how many have started. */
unsigned carriers_start(unsigned count);

/* Once every thread is at home. */
void carriers_end(void);
void carriers_forked(void);

/* Whether this is the alternate signal stack of a carrier. */
bool carrier_has_stack(const void *stack);

/* The rest are for a thread on a carrier. Any of them may return at home. */

/* Adds the time since it was last charged to the thread's own, and returns that. */
long carrier_charge(long now);

void carrier_depart(enum departure departure);
void carrier_go_home(enum counter reason);

/* Blocks until it is woken, which may be for nothing. False if the deadline has passed. */
bool carrier_block(long deadline);

/* From a signal handler: the thread goes on at home, from the signal frame `interrupted`. */
_Noreturn void carrier_abandon(void *interrupted, enum counter reason);
