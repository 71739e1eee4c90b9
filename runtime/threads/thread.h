/*
 * A thread of the program. Its own kernel thread is its *home*. While it is *borrowed*, its home
 * sleeps on a side stack and a *carrier* runs it. Whoever runs the thread owns its stack and its
 * thread-local variables, and a change of `state` passes them on.
 *
 * Records are reused but never freed, so a late wake-up or summons is only a needless one.
 */
#pragma once

#include "base/call.h"
#include "switch.h"

#include <poll.h>
#include <signal.h>

#define MOST_WATCHED 64 /* descriptors in a wait on a carrier */
#define SIDE_STACK_BYTES (2 * LARGEST_SIGNAL_FRAME)

/* Interrupts a carrier. glibc keeps it for itself, sends it only to threads that it knows, and has
 * told debuggers to pass it quietly. */
#define KICK_SIGNAL (__SIGRTMIN + 1)

enum thread_state {
    AT_HOME,
    READY,    /* in a queue */
    RUNNING,  /* on the carrier `carrier_id` */
    NOTIFIED, /* ...and woken already, so that it will not block */
    BLOCKED,
};

struct thread {
    int state;
    int summons; /* why it must come home, as one of the counters of trips; or 0 */
    void *stack_pointer;
    void *thread_pointer;
    struct thread *next_ready;
    int carrier_id;
    int id;

    /* Its home is its timer, and is only disturbed for a deadline before the alarm that is set. */
    long deadline; /* the home zeroes it when it has passed */
    long alarm;

    struct executor *last_executor;
    unsigned long last_hold; /* that executor's count of holds when the thread left it */
    long usual_run_ns;
    long carried_ns;
    unsigned long switches; /* since it left home */

    /* The lock of the futex's bucket guards these. */
    const int *futex; /* NULL once it is woken */
    uint32_t futex_bits;
    unsigned futex_repeats; /* waits in a row... */
    long last_futex;        /* ...for this one */
    struct thread *futex_next;
    struct thread *futex_previous;

    /* The lock of the descriptor that it waits for guards these. */
    bool keeps_file; /* its call would go on with the same file after a close */
    int kept_file;   /* then a hidden copy, or -1 */

    int doorbell;           /* the home's futex */
    bool home_waits;        /* so a signal that comes to it... */
    struct parking arrived; /* ...is parked here */
    void *interrupted;      /* the signal frame, if that is how it was stopped */
    bool was_in_gate;       /* then, which only a fault can cause */
    bool was_waiting;       /* a kick has ended a wait of its carrier's in the kernel */
    struct counter_slot *home_counters;
    struct executor *home_executor;
    struct thread *next; /* of all */
    struct thread *next_free;

    struct vectors vectors;
    struct pollfd watched[MOST_WATCHED];
    char frame_space[LARGEST_SIGNAL_FRAME + 128];
    char side_stack[SIDE_STACK_BYTES] __attribute__((aligned(16)));
};

/* NULL until the thread is first borrowed. */
extern THREAD_LOCAL struct thread *own_thread;

extern struct thread *all_threads;

/* How many are away from home. */
extern int threads_away;

/* False if memory is short. */
bool thread_make_own(void);
void thread_release_own(void);
void thread_drop_file(struct thread *thread);
void threads_forked(void);

/* NULL unless it has been borrowed at some time. */
struct thread *thread_with_id(int id);

static inline bool thread_moves(struct thread *thread, int from, int to) {
    return __atomic_compare_exchange_n(&thread->state, &from, to, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

/* The rest take no lock, so a home may call them while its thread is away. */

void thread_ring_home(struct thread *thread);

/* Gives it a reason to come home, unless it has one. */
void thread_mark(struct thread *thread, enum counter reason);

/* Has it come home soon, from wherever it is. If it is at home, its next leaving starts afresh. */
void thread_summon(struct thread *thread, enum counter reason);
void threads_summon_all(enum counter reason);

/* For whoever has the suspended thread in hand. */
void thread_send_home(struct thread *thread, enum counter reason);
