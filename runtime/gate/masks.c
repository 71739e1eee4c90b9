#include "gate/masks.h"

#include "calls/calls.h"
#include "process/process.h"

THREAD_LOCAL uint64_t blocked_faults;
THREAD_LOCAL uint64_t pending_faults;

void masks_take_over(void) {
    uint64_t faults = FAULT_SIGNALS;
    uint64_t before = 0;
    SYS(rt_sigprocmask, SIG_UNBLOCK, &faults, &before, sizeof faults);
    blocked_faults |= before & FAULT_SIGNALS;
}

void masks_hand_over(void) {
    if (blocked_faults)
        SYS(rt_sigprocmask, SIG_BLOCK, &blocked_faults, NULL, sizeof blocked_faults);
}

void masks_raise_pending(void) {
    uint64_t due = pending_faults & ~blocked_faults;
    if (LIKELY(!due))
        return;
    int signal = __builtin_ctzll(due) + 1;
    pending_faults &= ~SIGNAL_BIT(signal);
    signal_self(signal);
}

long masks_change(const struct call *call) {
    uint64_t wanted = 0;
    uint64_t before = 0;
    if (call->arg[3] != sizeof wanted || (call->arg[1] && !FETCH(wanted, call->arg[1])))
        return call_pass(call);
    uint64_t real = wanted & ~FAULT_SIGNALS;
    struct call changed = *call;
    changed.arg[1] = call->arg[1] ? (long)&real : 0;
    changed.arg[2] = (long)&before;
    long result = call_pass(&changed);
    if (result != 0)
        return result;

    before |= blocked_faults;
    int how = (int)call->arg[0];
    if (call->arg[1] && how == SIG_UNBLOCK)
        blocked_faults &= ~wanted;
    else if (call->arg[1])
        blocked_faults = (how == SIG_BLOCK ? blocked_faults | wanted : wanted) & FAULT_SIGNALS;
    masks_raise_pending();
    return call->arg[2] && !PUT(call->arg[2], before) ? -EFAULT : 0;
}

long masks_pending(const struct call *call) {
    long result = call_pass(call);
    if (result == 0 && pending_faults && call->arg[1] == sizeof pending_faults)
        *(uint64_t *)call->arg[0] |= pending_faults;
    return result;
}

long masks_return_from_signal(struct gate_frame *frame) {
    struct signal_frame *returning = signal_frame_returning(frame);
    uint64_t mask = 0;
    if (FETCH(mask, &returning->mask)) {
        blocked_faults = mask & FAULT_SIGNALS;
        masks_raise_pending();
        /* Once the frame has lost the bits, this call must not be made a second time. */
        if (blocked_faults)
            signal_mask_swap(~FAULT_SIGNALS);
        if (parking.signal)
            return CALL_RESTART;
        returning->mask &= ~FAULT_SIGNALS;
        context_avoid_trap(returning);
    }
    return gate_leave_to_kernel(frame);
}

bool masks_during(const struct call *call, uint64_t *mask) {
    long address = call_mask_address(call);
    return address && FETCH(*mask, address);
}
