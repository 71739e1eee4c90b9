/*
 * A system call on its way to the kernel, and the program's memory that it names.
 *
 * No signal handler of the program runs while its thread is in Ferry. The signal is parked, every
 * other one stays blocked, and the handler starts when the thread leaves the gate. So code behind
 * the gate is never re-entered, but it must not wait for long except in call_pass.
 */
#pragma once

#include "base/sys.h"

struct call {
    long number;
    long arg[6];
};

struct parking {
    void *signal;  /* the parked signal, or NULL. Assembly reads this field. */
    bool restarts; /* it has SA_RESTART */
};
extern THREAD_LOCAL struct parking parking;

/* Set once the kernel may interrupt a wait for reasons of Ferry's own. */
extern bool stray_interrupts;

/* Makes the call as it is, unless a signal is parked or arrives before the call takes effect. */
static ALWAYS_INLINE long call_pass(const struct call *call) {
    for (;;) {
        COUNT(kernel_entries);
        long result = arch_syscall_unless(&parking.signal, call->number, call->arg);
        if (LIKELY(result != -EINTR) || parking.signal || !LOAD(stray_interrupts))
            return result;
    }
}

/* Between these, calls go on although a signal is parked. No other can arrive meanwhile. */
static inline void *parking_hide(void) {
    void *signal = parking.signal;
    if (signal)
        parking.signal = NULL;
    return signal;
}

static inline void parking_show(void *signal) {
    if (signal)
        parking.signal = signal;
}

/* Makes a call that cannot block. */
static ALWAYS_INLINE long call_now(const struct call *call) {
    const long *arg = call->arg;
    return sys6(call->number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}

/* Copies to or from the program's memory. Returns false where the kernel would give EFAULT. */
bool guarded_copy(void *to, const void *from, size_t size);
extern const char guarded_copy_start[], guarded_copy_end[], guarded_copy_fault[];

#define FETCH(variable, address) \
    guarded_copy(&(variable), (const void *)(address), sizeof(variable))
#define PUT(address, variable) guarded_copy((void *)(address), &(variable), sizeof(variable))

/* Signal masks, as the kernel has them. */
#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal) - 1))
#define FAULT_SIGNALS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS))

#define LARGEST_SIGNAL_FRAME (16 * 1024UL)

/* Returns the mask that was in force. */
uint64_t signal_mask_swap(uint64_t mask);

void signal_self(int signal);

/* Runs library code, which may use vector registers and much stack. False if out of memory. */
bool call_library(void (*function)(void *), void *argument);
