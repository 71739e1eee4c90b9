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
#include "frames.h"

struct gate_frame {
    struct call call; /* the program's registers: never changed */
    long result;      /* goes to rax */
    const char *next; /* where the thread goes on */
    const char *raw;  /* the site's own system call instruction, in its trampoline */
    uint8_t overflow;
    uint8_t low_flags; /* as lahf gives them */
    const char *resume;
};
_Static_assert(sizeof(struct gate_frame) == GATE_FRAME_BYTES, "entry.S pushes this");

/* The program's own frame. entry.S pushes rbp just below the gate's. */
static inline struct origin gate_origin(const struct gate_frame *frame) {
    return (struct origin){(uintptr_t)frame->resume, (uintptr_t)(frame + 1) + RED_ZONE,
                           ((const uintptr_t *)frame)[-1], frame->call.arg[0]};
}

extern THREAD_LOCAL bool in_gate;
extern THREAD_LOCAL const char *clone_raw; /* the `raw` of the last gate_leave_to_clone */

enum thread_mode {
    THREAD_NEW,
    THREAD_BACK_FROM_CLONE = BACK_FROM_CLONE, /* set by entry.S */
    THREAD_ORDINARY,
    THREAD_VFORKED, /* a child that runs in its parent's memory, and may change nothing */
    THREAD_VFORKED_UNRECORDED, /* ...not even a profile */
    THREAD_VFORKED_SANDBOXED,  /* ...and may add no call either */
};
extern THREAD_LOCAL uint8_t thread_mode;

extern const char gate_entry[], gate_saving[], gate_restoring[], gate_jump[], gate_clone[];

/* Called by entry.S. Gives the result, CALL_RESTART, or what one of the next two gives. */
long gate_dispatch(struct gate_frame *frame);

/* The same for a call that has no frame, and no trait GATE. */
long gate_make(const struct call *call);

/* Makes the call with the program's own stack and registers, unobserved. */
static inline long gate_leave_to_kernel(struct gate_frame *frame) {
    COUNT(kernel_entries);
    frame->next = frame->raw;
    return frame->call.number;
}

/* The same, but parent and child then enter the gate again, with the result as the call's number.
 * Signals must be blocked. */
static inline long gate_leave_to_clone(struct gate_frame *frame) {
    COUNT(kernel_entries);
    clone_raw = frame->raw;
    frame->next = gate_clone;
    return frame->call.number;
}
#endif
