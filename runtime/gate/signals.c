#include "gate/signals.h"

#include "base/lock.h"
#include "fuse/fuse.h"
#include "gate/actions.h"
#include "gate/masks.h"
#include "gate/retire.h"
#include "gate/spare_stack.h"
#include "process/process.h"
#include "segments/segments.h"
#include "threads/carrier.h"
#include "threads/home.h"

/* A signal is parked for moments, so a few places nearly always serve. */
#define PARKING_PLACES 16

struct parked_signal {
    struct signal_frame *frame; /* within `space` */
    char *alternate_top;        /* where it lay on the program's alternate stack, or NULL */
    char space[LARGEST_SIGNAL_FRAME + SIGNAL_FRAME_ALIGNMENT];
};

static struct parked_signal places[PARKING_PLACES];

static bool is_taken[PARKING_PLACES]; /* apart, so that a fork touches no page of theirs */

void signals_forked(void) {
    for (size_t i = 0; i < PARKING_PLACES; i++)
        if (is_taken[i])
            is_taken[i] = false;
}

static bool is_fault(const siginfo_t *info) {
    const uint64_t faults = FAULT_SIGNALS | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE);
    return (SIGNAL_BIT(info->si_signo) & faults) && info->si_code > 0;
}

static void do_nothing(void) {}

static _Noreturn void return_from(struct signal_frame *frame) {
    frame->restorer = context_return;
    context_enter_handler(frame, (const void *)do_nothing, 0, NULL, ~UINT64_C(0));
}

static _Noreturn void ignore(struct signal_frame *frame) {
    context_avoid_trap(frame);
    return_from(frame);
}

static void send_again(const struct signal_frame *frame) {
    long pid = SYS(getpid);
    long thread = SYS(gettid);
    if (SYS(rt_tgsigqueueinfo, pid, thread, frame->info.si_signo, &frame->info))
        signal_self(frame->info.si_signo);
}

/* The signal comes again as the frame is restored, so a core dump shows the program's state. */
static _Noreturn void take_default_action(struct signal_frame *frame) {
    int signal = frame->info.si_signo;
    if (signal_is_fatal(signal)) {
        if (!vforked_actions && !locks_taken) {
            segments_end(true);
            fuse_quiesce(QUIESCE_END);
        }
        const struct kernel_action default_action = {0};
        SYS(rt_sigaction, signal, &default_action, NULL, sizeof default_action.mask);
        frame->mask &= ~SIGNAL_BIT(signal);
    }
    signal_mask_swap(~UINT64_C(0));
    send_again(frame);
    ignore(frame);
}

static struct signal_frame *move_frame(struct signal_frame *frame, char *top) {
    struct signal_frame *moved = signal_frame_copy(top, frame);
    if (!moved) {
        frame->info = (siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL};
        take_default_action(frame);
    }
    return moved;
}

/* `mask` is the one that was in force when the signal came. */
static _Noreturn void deliver(struct signal_frame *frame, uint64_t mask) {
    int signal = frame->info.si_signo;
    struct kernel_action action = actions_take(signal);
    bool forced = is_fault(&frame->info);
    if (forced && ((blocked_faults & SIGNAL_BIT(signal)) || !action_is_handler(&action)))
        take_default_action(frame);
    if (action.handler == (void *)SIG_DFL && SYS(getpid) != 1)
        take_default_action(frame);
    if (!action_is_handler(&action))
        ignore(frame);

    if (spare_stack_holds(frame))
        frame = move_frame(frame, (char *)FRAME_SP(frame) - RED_ZONE);
    frame->restorer = action.restorer;
    frame->mask |= blocked_faults;
    mask |= action.mask | (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(signal));
    blocked_faults = mask & FAULT_SIGNALS;
    context_enter_handler(frame, action.handler, signal, &frame->info, mask & ~FAULT_SIGNALS);
}

static bool switched_stacks(const struct signal_frame *frame) {
    const char *base = frame->stack.ss_sp;
    return (size_t)((const char *)frame - base) < frame->stack.ss_size &&
           (size_t)((const char *)FRAME_SP(frame) - base) > frame->stack.ss_size;
}

/* It must not wait for a place: their holders may be waiting for a lock that this thread has. */
static struct parked_signal *take_place(void) {
    for (;; sleep_ns(MILLISECOND)) {
        for (size_t i = 0; i < PARKING_PLACES; i++)
            if (!__atomic_exchange_n(&is_taken[i], true, __ATOMIC_ACQUIRE))
                return &places[i];
        struct parked_signal *extra = pages_map(sizeof *extra);
        if (extra)
            return extra;
    }
}

static void leave_place(struct parked_signal *place) {
    size_t index = ((uintptr_t)place - (uintptr_t)places) / sizeof *place;
    if (index < PARKING_PLACES)
        STORE(is_taken[index], false);
    else
        pages_unmap(place, sizeof *place);
}

static _Noreturn void park(struct signal_frame *frame, struct parking *where) {
    struct parked_signal *place = take_place();
    place->frame = signal_frame_copy(place->space + sizeof place->space, frame);
    bool stays = switched_stacks(frame) && !spare_stack_holds(frame);
    place->alternate_top = stays ? (char *)frame + signal_frame_size(frame) : NULL;
    *where = (struct parking){place, actions_restart_calls(frame->info.si_signo)};
    context_abandon_call(frame);
    context_resume(frame->machine.gregs);
}

void signal_replay(const struct left_gate *registers) {
    struct parked_signal *place = parking.signal;
    char *top = place->alternate_top;
    /* What is called from here runs below the frame, and so does the handler. */
    size_t size = top ? 1 : signal_frame_size(place->frame) + SIGNAL_FRAME_ALIGNMENT;
    char space[size];
    context_take_registers(place->frame, registers);
    context_show_program(place->frame);
    struct signal_frame *frame = signal_frame_copy(top ? top : space + size, place->frame);
    leave_place(place);
    parking.signal = NULL;

    uint64_t mask = frame->mask | blocked_faults;
    if (registers->frame.result == -EINTR)
        masks_during(&registers->frame.call, &mask);
    deliver(frame, mask);
}

/* A fault signal that was sent, not caused, waits like any other while Ferry blocks signals. */
static bool must_wait(const struct signal_frame *frame) {
    const uint64_t never_blocked = FAULT_SIGNALS | SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP);
    uint64_t bit = SIGNAL_BIT(frame->info.si_signo);
    return (bit & FAULT_SIGNALS) && ((bit & blocked_faults) || !~(frame->mask | never_blocked));
}

void *signals_parked_state(void *parked) {
    return ((struct parked_signal *)parked)->frame->machine.fpregs;
}

/* Unlike a fault, it does not come again when the thread goes on. */
static bool is_trap(const siginfo_t *info) {
    return (info->si_signo == SIGTRAP || info->si_signo == SIGSYS) && info->si_code > 0;
}

/* No handler of the program's runs on a carrier. The thread goes home with the frame. */
static void receive_on_carrier(struct signal_frame *frame) {
    const siginfo_t *info = &frame->info;
    bool caused = is_fault(info) || is_trap(info);
    if (caused && (!own_thread || locks_taken) && !is_trap(info)) {
        locks_taken++; /* keeps it from flushing */
        take_default_action(frame);
    }
    /* It was sent to the process, and the kernel chose a thread that cannot block it. */
    if (!caused && !home_has_kicked(info))
        SYS(tgkill, control.pid, control.pid, info->si_signo);
    if (!own_thread || (!caused && !LOAD(own_thread->summons)))
        return;
    if (context_is_in_gate(frame) && !is_fault(info)) {
        own_thread->was_waiting |= context_cancel_call(frame, info->si_signo == SIGSYS && caused);
        return;
    }
    char *space = own_thread->frame_space;
    struct signal_frame *copy = signal_frame_copy(space + sizeof own_thread->frame_space, frame);
    own_thread->was_in_gate = in_gate;
    in_gate = true;
    carrier_abandon(copy, COUNTER_home_for_signal);
}

void signals_resume_at_home(void *interrupted, uint64_t mask, void *parked) {
    struct signal_frame *frame = interrupted;
    struct parked_signal *place = parked;
    in_gate = own_thread->was_in_gate;
    if (is_trap(&frame->info))
        send_again(frame);
    if (!place) {
        frame->mask = mask;
        SYS(sigaltstack, NULL, &frame->stack);
        ignore(frame);
    }
    char *top = place->alternate_top;
    frame->mask = place->frame->mask;
    frame->stack = place->frame->stack;
    frame->info = place->frame->info;
    leave_place(place);
    context_show_program(frame);
    deliver(move_frame(frame, top ? top : (char *)FRAME_SP(frame) - RED_ZONE),
            frame->mask | blocked_faults);
}

static void receive(int signal, siginfo_t *info, void *context) {
    struct signal_frame *frame = SIGNAL_FRAME_OF(context);
    if (is_fault(info) && (SIGNAL_BIT(signal) & FAULT_SIGNALS) && context_recover(frame))
        return;
    if (carrier_has_stack(frame->stack.ss_sp)) {
        receive_on_carrier(frame);
        return;
    }
    if (is_fault(info)) {
        if (context_is_in_gate(frame)) {
            /* The stack has run out, in the gate. The handler has to run on top of it. */
            if (locks_taken)
                take_default_action(frame);
            gate_retire(REASON_no_memory);
        }
    } else if (must_wait(frame)) {
        pending_faults |= SIGNAL_BIT(signal);
        return;
    } else if (own_thread && own_thread->home_waits) {
        park(frame, &own_thread->arrived);
    } else if (context_is_in_gate(frame)) {
        park(frame, &parking);
    }
    context_show_program(frame);
    deliver(frame, frame->mask | blocked_faults);
}

void signals_start(void) {
    actions_start(receive);
    masks_take_over();
}

/* A process that sends itself a fatal signal is dead when the call returns. If another thread took
 * it in the receiver, this one would run on for a moment. */
long signals_send(const struct call *call) {
    int target = (int)call->arg[0];
    int signal = (int)call->arg[1];
    if ((target > 0 && target != control.pid) || !actions_guards(signal))
        return fuse_call(call);
    segments_end(true);
    fuse_quiesce(QUIESCE_IDENTITY);
    actions_hand_over(SIGNAL_BIT(signal));
    long result = call_pass(call);
    actions_take_back(SIGNAL_BIT(signal));
    fuse_resume(QUIESCE_IDENTITY);
    return result;
}
