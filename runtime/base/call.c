#include "base/call.h"

#include <signal.h>

THREAD_LOCAL struct parking parking;
bool stray_interrupts;

uint64_t signal_mask_swap(uint64_t mask) {
    uint64_t before = 0;
    SYS(rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
    return before;
}

void signal_self(int signal) {
    long process = SYS(getpid);
    long thread = SYS(gettid);
    SYS(tgkill, process, thread, signal);
}

void arch_call_saving_vectors(void (*function)(void *), void *argument, void *stack_top);

bool call_library(void (*function)(void *), void *argument) {
    enum { STACK_BYTES = 128 * 1024 };
    char *stack = pages_map(STACK_BYTES);
    if (!stack)
        return false;
    /* A parked signal takes the vector registers for the program's, so none may arrive now. */
    uint64_t mask = signal_mask_swap(~FAULT_SIGNALS);
    arch_call_saving_vectors(function, argument, stack + STACK_BYTES);
    signal_mask_swap(mask);
    pages_unmap(stack, STACK_BYTES);
    return true;
}
