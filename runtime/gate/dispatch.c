/* Every system call of the program arrives here. Those that concern the gate itself are handled;
 * the rest go on to fuse. */
#include "calls/calls.h"
#include "control/host.h"
#include "fuse/fuse.h"
#include "gate/actions.h"
#include "gate/exec.h"
#include "gate/masks.h"
#include "gate/modules.h"
#include "gate/retire.h"
#include "gate/signals.h"
#include "gate/spare_stack.h"
#include "gate/threads.h"
#include "process/descriptors.h"
#include "process/process.h"
#include "segments/segments.h"
#include "threads/borrowing.h"
#include "threads/futex.h"
#include "threads/policy.h"
#include "trace/trace.h"

#include <asm/prctl.h>
#include <linux/close_range.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#define PR_SET_MDWE 65

THREAD_LOCAL bool in_gate;

/* Why Ferry must leave the process before this call, if it must. */
static enum reason reason_to_retire(const struct call *call) {
    int first = (int)call->arg[0];
    switch (call->number) {
    case SYS_seccomp:
        /* Libraries probe for features with arguments that are bound to fail. */
        return (first == SECCOMP_SET_MODE_FILTER && call->arg[2]) ||
                       (first == SECCOMP_SET_MODE_STRICT && !(int)call->arg[1])
                   ? REASON_sandboxed
                   : REASON_none;
    case SYS_prctl:
        if (first == PR_SET_TSC && tracing)
            return REASON_sandboxed;
        if (first == PR_SET_MDWE)
            return REASON_write_execute_denied;
        return first == PR_SET_SECCOMP || first == PR_SET_SYSCALL_USER_DISPATCH ? REASON_sandboxed
                                                                                : REASON_none;
    case SYS_landlock_restrict_self:
        return REASON_sandboxed;
    case SYS_arch_prctl:
        return first == ARCH_SET_FS ? REASON_foreign_threads : REASON_none;
    /* One table of descriptors cannot describe two. */
    case SYS_unshare:
        return (first & CLONE_FILES) && threads_running() > 1 ? REASON_private_descriptors
                                                              : REASON_none;
    case SYS_close_range:
        return (call->arg[2] & CLOSE_RANGE_UNSHARE) && threads_running() > 1
                   ? REASON_private_descriptors
                   : REASON_none;
    default:
        return REASON_none;
    }
}

/* Under a filter that allows what the gate needs, Ferry stays to pass calls through. It then sees
 * an exec, and the new program can be accelerated. */
static bool may_stay_under(const struct call *call) {
    bool is_filter = call->number == SYS_seccomp
                         ? (int)call->arg[0] == SECCOMP_SET_MODE_FILTER &&
                               !(call->arg[1] & SECCOMP_FILTER_FLAG_NEW_LISTENER)
                         : call->number == SYS_prctl && (int)call->arg[0] == PR_SET_SECCOMP &&
                               call->arg[1] == SECCOMP_MODE_FILTER;
    if (!is_filter)
        return false;
    /* The trial's child gets copies of the sockets, so first nothing may be held. */
    fuse_stop(REASON_sandboxed);
    STORE(process_added_filter, true);
    return host_filter_would_allow_ferry((const void *)call->arg[2]);
}

/* These are all that a vforked child needs handled. `otherwise` makes the rest. */
static long dispatch_signals_and_exec(struct gate_frame *frame,
                                      long (*otherwise)(const struct call *)) {
    const struct call *call = &frame->call;
    switch (call->number) {
    case SYS_rt_sigaction:
        return actions_change(call);
    case SYS_rt_sigprocmask:
        return masks_change(call);
    case SYS_rt_sigpending:
        return masks_pending(call);
    case SYS_rt_sigreturn:
        return masks_return_from_signal(frame);
    case SYS_execve:
    case SYS_execveat:
        return exec_call(call);
    default:
        return otherwise(call);
    }
}

static bool is_clone(long number) {
    return number == SYS_clone || number == SYS_clone3 || number == SYS_fork || number == SYS_vfork;
}

static long pass(const struct call *call) {
    return call_pass(call);
}

static long dispatch_vforked(struct gate_frame *frame) {
    const struct call *call = &frame->call;
    if (thread_mode != THREAD_VFORKED_SANDBOXED && reason_to_retire(call) == REASON_sandboxed) {
        trace_note_gap(NULL, REASON_sandboxed);
        thread_mode = THREAD_VFORKED_SANDBOXED;
    }
    /* A child of this one would record into its grandparent's tallies. */
    if (thread_mode == THREAD_VFORKED && is_clone(call->number)) {
        trace_note_gap(NULL, REASON_forks_in_vfork);
        thread_mode = THREAD_VFORKED_UNRECORDED;
    }
    if (thread_mode == THREAD_VFORKED_SANDBOXED || is_clone(call->number))
        return gate_leave_to_kernel(frame);
    if (settings.threads && call->number == SYS_futex)
        return futex_call_vforked(call, pass);
    return dispatch_signals_and_exec(frame, pass);
}

static __attribute__((noinline)) long dispatch_special(struct gate_frame *frame) {
    const struct call *call = &frame->call;
    enum reason reason = reason_to_retire(call);
    if (reason && may_stay_under(call))
        return call_pass(call);
    if (reason) {
        gate_retire(reason);
        return gate_leave_to_kernel(frame);
    }
    if (is_clone(call->number))
        return clone_begin(frame);
    if (call->number == SYS_exit || call->number == SYS_exit_group)
        return thread_exit(call);
    if (call->number == SYS_kill || call->number == SYS_rt_sigqueueinfo)
        return signals_send(call);
    if (call->number == SYS_sigaltstack)
        return spare_stack_call(call);
    if (facts_of(call->number).traits & MAPS_MEMORY)
        return modules_call(frame);
    return dispatch_signals_and_exec(frame, fuse_call);
}

/* The call is the start of its frame. */
static inline long dispatch_ordinary(const struct call *call) {
    if (UNLIKELY(facts_of(call->number).traits & GATE))
        return dispatch_special((struct gate_frame *)call);
    return fuse_call(call);
}

/* What the kernel is left to finish, it must finish at home. */
static __attribute__((noinline)) long leave_home_after(const struct gate_frame *frame,
                                                       long result) {
    if (!own_carrier && result != CALL_RESTART && frame->next == frame->resume &&
        thread_mode == THREAD_ORDINARY)
        policy_leave_now();
    return result;
}

static long dispatch_with_threads(const struct call *call) {
    const struct gate_frame *frame = (const struct gate_frame *)call;
    if (UNLIKELY(settings.test_borrow))
        return leave_home_after(frame, borrowing_call(&frame->call, dispatch_ordinary));
    return borrowing_call(&frame->call, dispatch_ordinary);
}

static long dispatch_vforked_call(const struct call *call) {
    return dispatch_vforked((struct gate_frame *)call);
}

static __attribute__((noinline)) long trace_slowly(const struct call *call,
                                                   long (*make)(const struct call *)) {
    struct origin origin = gate_origin((const struct gate_frame *)call);
    return trace_through(call, &origin, make);
}

/* Nothing is held or kept while a process is recorded, so fuse need only hide Ferry's log and
 * hear of locks. */
static ALWAYS_INLINE long dispatch_traced(const struct call *call) {
    if ((facts_of(call->number).traits & (GATE | LEAVES)) || LOAD(own_descriptors) ||
        call_takes_lock(call))
        return trace_slowly(call, dispatch_ordinary);
    struct origin origin = gate_origin((const struct gate_frame *)call);
    return trace_pass(call, origin.address, origin.stack, origin.base);
}

static ALWAYS_INLINE long dispatch(const struct call *call) {
    if (UNLIKELY(tracing))
        return dispatch_traced(call);
    if (UNLIKELY(segments_want(call)))
        return segments_call(call, settings.threads ? dispatch_with_threads : dispatch_ordinary);
    return settings.threads ? dispatch_with_threads(call) : dispatch_ordinary(call);
}

long gate_make(const struct call *call) {
    return settings.threads ? borrowing_call(call, fuse_call) : fuse_call(call);
}

static __attribute__((noinline)) long dispatch_unusual_thread(struct gate_frame *frame) {
    if (thread_mode == THREAD_BACK_FROM_CLONE)
        return clone_finish(frame);
    if (LOAD(gate_retired))
        return gate_leave_to_kernel(frame);
    if (thread_mode == THREAD_NEW)
        thread_begin(&frame->call);
    COUNT(calls);
    if (thread_mode == THREAD_VFORKED && tracing)
        return trace_slowly(&frame->call, dispatch_vforked_call);
    if (thread_mode != THREAD_ORDINARY)
        return dispatch_vforked(frame);
    return dispatch(&frame->call);
}

long gate_dispatch(struct gate_frame *frame) {
    if (UNLIKELY(thread_mode != THREAD_ORDINARY || LOAD(gate_retired)))
        return dispatch_unusual_thread(frame);
    COUNT(calls);
    return dispatch(&frame->call);
}
