/* What most scenarios of threads are made of. Every failure ends the process. */
#pragma once

#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Long enough for a wait to block, and for one that ends early to show. */
#define SHORT_MS 30
#define LONG_MS 150 /* some waits go home after 100 ms */

/* Hidden from the compiler, which would warn. */
extern void *const bad_pointer;

/* THREAD_SCENARIO(name) { code }: a SOLO_SCENARIO that runs on a thread other than the main one. */
#define THREAD_SCENARIO(title)                            \
    static void title##_body(struct stage *stage);        \
    static void *title##_thread(void *stage) {            \
        title##_body(stage);                              \
        return NULL;                                      \
    }                                                     \
    SOLO_SCENARIO(title) {                                \
        join_thread(start_thread(title##_thread, stage)); \
    }                                                     \
    static void title##_body(__attribute__((unused)) struct stage *stage)

/* The briefest sleep that is sure to block. */
void nap(void);
void nap_for_ever(void);

/* A sleep that no carrier makes, and that so adds nothing to the counts of carried waits. */
void rest_ms(long milliseconds);

#define REST_UNTIL(condition) REPEAT_UNTIL(condition, rest_ms(1))

/* Returns once every other thread is blocked, whether at home or on a carrier. */
void await_quiet(void);

/* A new thread takes the step, after the previous one and once all other threads are blocked. */
void later(void (*step)(int), int argument);
void await_step(void);

/* Steps for `later`. */
void say_hello(int descriptor);
void interrupt(int thread_id); /* with SIGUSR1 */
void end_carriers(int unused);

/* A thread's function, which is given the address of a descriptor. */
void *expect_hello(void *descriptor);

/* Runs `count` threads, each with its index, and joins them. */
void run_threads(int count, void (*run)(int index));

void set_handler(int number, void (*handler)(int, siginfo_t *, void *), int flags);
void set_blocked(int number, bool blocked);

/* Installs a handler that counts in the thread that it runs on. */
void count_signal(int number, int flags);
extern _Thread_local volatile sig_atomic_t signals_here;

/* With SIGUSR1 from a timer, which needs no other thread to run. */
void signal_own_thread_after(clockid_t clock, long microseconds);

/* Gives the thread an alternate signal stack. */
stack_t use_signal_stack(void);

void compute_us(long microseconds);
