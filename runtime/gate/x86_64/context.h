/* The kernel's signal frames. */
#pragma once

#include "frame.h"

#include <signal.h>
#include <ucontext.h>

#define SA_RESTORER 0x04000000

struct kernel_action {
    void *handler;
    unsigned long flags;
    const void *restorer;
    uint64_t mask;
};

struct signal_frame {
    const void *restorer;
    unsigned long flags;
    void *link;
    stack_t stack;
    mcontext_t machine;
    uint64_t mask;
    siginfo_t info;
    /* The floating-point state follows. */
};

#define SIGNAL_FRAME_OF(context) ((struct signal_frame *)((char *)(context) - sizeof(void *)))
#define SIGNAL_FRAME_ALIGNMENT 64
#define FRAME_PC(frame) ((frame)->machine.gregs[REG_RIP])
#define FRAME_SP(frame) ((frame)->machine.gregs[REG_RSP])

/* A thread's registers as it leaves the gate. */
struct left_gate {
    greg_t r15, r14, r13, r12, rbp, rbx;
    struct gate_frame frame;
};

size_t signal_frame_size(const struct signal_frame *frame);

/* Copies a frame to just below `top`. Returns the copy, or NULL if it does not fit in memory. */
struct signal_frame *signal_frame_copy(char *top, const struct signal_frame *frame);

/* The frame that an rt_sigreturn is about to restore. */
struct signal_frame *signal_frame_returning(struct gate_frame *frame);

/* Whether the interrupted thread will yet look for a parked signal. */
bool context_is_in_gate(const struct signal_frame *frame);

/* Keeps the interrupted thread from starting, or restarting, a call that may block. */
void context_abandon_call(struct signal_frame *frame);

/* Has such a call give CALL_RESTART, and so one that a filter has just refused with a signal.
 * True if the call had been waiting in the kernel. */
bool context_cancel_call(struct signal_frame *frame, bool was_refused);

/* If the fault is Ferry's own doing, sets the thread up to go on and returns true. */
bool context_recover(struct signal_frame *frame);

/* Lets a context that is at a site go on in its trampoline. */
void context_avoid_trap(struct signal_frame *frame);

/* Rewrites a context on the way into or out of the gate to what the program would have had. */
void context_show_program(struct signal_frame *frame);
void context_take_registers(struct signal_frame *frame, const struct left_gate *registers);

_Noreturn void context_resume(const greg_t *registers);
_Noreturn void context_enter_handler(struct signal_frame *frame, const void *handler, int signal,
                                     siginfo_t *info, uint64_t mask);
extern const char context_return[];
