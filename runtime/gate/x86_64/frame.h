/* What the gate's entry leaves on the stack, and the trampolines that lead to it. */
#pragma once

#define RED_ZONE 128
#define GATE_FRAME_BYTES 96

/* Offsets in a trampoline. The instructions moved from before the site end at ENTRY. */
#define TRAMPOLINE_ENTRY 24  /* lea raw(%rip), %r11; jmp *gate(%rip) */
#define TRAMPOLINE_RAW 37    /* syscall; jmp resume */
#define TRAMPOLINE_RESUME 48 /* holds the address after the site */
#define TRAMPOLINE_BYTES 64
#define SYSCALL_BYTES 2
#define JUMP_BYTES 5

#define BACK_FROM_CLONE 1

#ifndef __ASSEMBLER__
#include "base/call.h"

struct gate_frame {
    struct call call; /* the program's registers: never changed */
    long result;      /* goes to rax */
    const char *next; /* where the thread goes on */
    const char *raw;  /* the site's own system call instruction, in its trampoline */
    const char *resume;
    uint64_t flags;
};
_Static_assert(sizeof(struct gate_frame) == GATE_FRAME_BYTES, "entry.S pushes this");

extern THREAD_LOCAL bool in_gate;
extern THREAD_LOCAL const char *clone_raw; /* the `raw` of the last gate_leave_to_clone */

enum thread_mode {
    THREAD_NEW,
    THREAD_BACK_FROM_CLONE = BACK_FROM_CLONE, /* set by entry.S */
    THREAD_ORDINARY,
    THREAD_VFORKED,           /* a child that runs in its parent's memory, and may change nothing */
    THREAD_VFORKED_SANDBOXED, /* ...and may add no call either */
};
extern THREAD_LOCAL uint8_t thread_mode;

/* Called by entry.S. It must take one of the ways out. */
void gate_dispatch(struct gate_frame *frame);

extern const char gate_entry[], gate_saving[], gate_restoring[], gate_jump[];
extern const char gate_clone[];

/* The ways out of the gate. */

static inline void gate_return(struct gate_frame *frame, long result) {
    bool again = result == CALL_RESTART;
    frame->result = again ? frame->call.number : result;
    frame->next = again ? frame->raw - TRAMPOLINE_RAW + TRAMPOLINE_ENTRY : frame->resume;
}

/* Makes the call with the program's own stack and registers, unobserved. */
static inline void gate_leave_to_kernel(struct gate_frame *frame) {
    COUNT(kernel_entries);
    frame->result = frame->call.number;
    frame->next = frame->raw;
}

/* The same, but parent and child then enter the gate again, with the result as the call's number.
 * Signals must be blocked. */
static inline void gate_leave_to_clone(struct gate_frame *frame) {
    gate_leave_to_kernel(frame);
    clone_raw = frame->raw;
    frame->next = gate_clone;
}
#endif
