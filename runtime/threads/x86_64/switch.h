/* Moves a thread's registers from one kernel thread to another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All that a system call preserves beyond the general registers. AMX is left out, so a program that
 * asks for it is not carried. */
struct vectors {
    char state[3072];
} __attribute__((aligned(64)));

/* Whether the processor and the kernel allow all of this. */
bool arch_can_switch(void);

/* `vectors` must be zeroed at first, and changed by nothing else. */
void arch_vectors_save(struct vectors *vectors);
void arch_vectors_restore(const struct vectors *vectors);

/* Moves the registers into a signal frame's state, and sets them up for a handler. */
void arch_vectors_hand_over(void *frame_state);

/* Suspends the caller, leaving its stack pointer in `*suspended`, and resumes another. */
void arch_switch(void **suspended, void *resumed, void *thread_pointer);

/* Suspends the caller in the same way, and runs `function` on another stack. If that returns, it
 * resumes whatever `*suspended` holds by then. Meanwhile unwinders see that as its caller. */
void arch_step_aside(void **suspended, void *stack_top, void (*function)(void));

/* A value for `*suspended` that ends the stack. */
extern const char arch_nothing_suspended[];

#define RSEQ_SIGNATURE 0x53053053 /* glibc's */
