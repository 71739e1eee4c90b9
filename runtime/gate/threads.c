#include "gate/threads.h"

#include "fuse/fuse.h"
#include "gate/actions.h"
#include "gate/masks.h"
#include "gate/retire.h"
#include "gate/signals.h"
#include "gate/spare_stack.h"
#include "patch.h"
#include "process/log.h"
#include "process/process.h"
#include "segments/segments.h"
#include "threads/borrowing.h"
#include "threads/identity.h"
#include "trace/trace.h"

#include <linux/sched.h>

THREAD_LOCAL uint8_t thread_mode;
THREAD_LOCAL const char *clone_raw;

static THREAD_LOCAL struct scratch {
    void *pages;
    size_t size;
} thread_scratch;

/* What the two sides of a clone need to finish it. A vforked child leaves it as it is. */
static THREAD_LOCAL struct {
    uint64_t flags;
    uint64_t mask;
    uint64_t blocked_faults;
    uint64_t pending_faults;
    struct action_table *actions;
} cloning;

static int threads;

void thread_begin(const struct call *call) {
    __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    if (thread_counters == &unread_counters) /* the first thread has counted its start */
        counters_claim();
    thread_mode = THREAD_ORDINARY;
    if (settings.threads)
        borrowing_thread_begins(call);
}

int threads_running(void) {
    return LOAD(threads);
}

long thread_exit(const struct call *call) {
    signal_mask_swap(~FAULT_SIGNALS);
    if (parking.signal)
        return CALL_RESTART;
    COUNT(kernel_entries);
    trace_thread_ends(call->number == SYS_exit_group);
    if (call->number == SYS_exit_group) {
        fuse_quiesce(QUIESCE_END);
        counters_release_all();
        return call_now(call);
    }
    fuse_thread_end();
    /* The helper would keep the process alive. This may not be the last thread, though: another
     * may have yet to make its first call. */
    bool is_last = __atomic_sub_fetch(&threads, 1, __ATOMIC_RELAXED) == 0;
    if (settings.threads)
        borrowing_thread_ends(is_last);
    if (is_last) {
        fuse_quiesce(QUIESCE_END);
        fuse_resume(QUIESCE_END);
    }
    spare_stack_free();
    counters_release();
    return call_now(call);
}

void *scratch_map(size_t size) {
    thread_scratch = (struct scratch){pages_map(size), size};
    return thread_scratch.pages;
}

void scratch_free(void) {
    if (thread_scratch.pages)
        pages_unmap(thread_scratch.pages, thread_scratch.size);
    thread_scratch.pages = NULL;
}

static bool read_request(const struct call *call, struct clone_args *request) {
    if (call->number == SYS_clone3)
        return guarded_copy(request, (const void *)call->arg[0], CLONE_ARGS_SIZE_VER0);
    if (call->number == SYS_vfork)
        request->flags = CLONE_VM | CLONE_VFORK;
    if (call->number == SYS_clone) {
        request->flags = (uint32_t)call->arg[0];
        request->parent_tid = call->arg[2];
        request->child_tid = call->arg[3];
        request->tls = call->arg[4];
    }
    return true;
}

/* Only glibc sets up the thread-local storage that Ferry uses. It keeps a thread's id inside the
 * block that the thread pointer points to. */
static bool is_glibc_thread(const struct clone_args *request) {
    const uint64_t flags = CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SETTLS |
                           CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    return (request->flags & flags) == flags && request->parent_tid == request->child_tid &&
           request->child_tid - request->tls < PAGE_BYTES;
}

static bool is_foreign(uint64_t flags) {
    return (flags & (CLONE_SETTLS | CLONE_SIGHAND)) ||
           ((flags & CLONE_VM) && !(flags & CLONE_VFORK));
}

long clone_begin(struct gate_frame *frame) {
    struct clone_args request = {0};
    if (!read_request(&frame->call, &request) || is_glibc_thread(&request)) {
        fuse_thread_begins();
        if (is_glibc_thread(&request))
            identity_pass_on((void *)request.tls);
        return gate_leave_to_kernel(frame);
    }
    if (is_foreign(request.flags) || (request.flags & CLONE_FILES)) {
        gate_retire(is_foreign(request.flags) ? REASON_foreign_threads
                                              : REASON_private_descriptors);
        return gate_leave_to_kernel(frame);
    }
    cloning.flags = request.flags;
    cloning.mask = signal_mask_swap(~FAULT_SIGNALS);
    if (parking.signal)
        return CALL_RESTART;
    if (!(request.flags & CLONE_VM)) {
        lock_take(&retire_lock);
    } else {
        cloning.actions = pages_map(sizeof *cloning.actions);
        if (!cloning.actions) {
            signal_mask_swap(cloning.mask);
            return -ENOMEM;
        }
        actions_copy(cloning.actions);
    }
    cloning.blocked_faults = blocked_faults;
    cloning.pending_faults = pending_faults;
    fuse_quiesce(request.flags & CLONE_VM ? QUIESCE_VFORK : QUIESCE_FORK);
    if (!(request.flags & CLONE_VM))
        actions_lock();
    return gate_leave_to_clone(frame);
}

static void become_forked_child(void) {
    threads = 1;
    process_forked();
    log_forked();
    patch_forked();
    signals_forked();
    fuse_forked();
    segments_forked();
    if (settings.threads)
        borrowing_forked();
}

static void take_back_from_vforked_child(void) {
    vforked_actions = NULL;
    pages_unmap(cloning.actions, sizeof *cloning.actions);
    scratch_free();
    blocked_faults = cloning.blocked_faults;
    pending_faults = cloning.pending_faults;
    parking.signal = NULL;
}

long clone_finish(struct gate_frame *frame) {
    long result = frame->call.number;
    bool shares_memory = cloning.flags & CLONE_VM;
    thread_mode = THREAD_ORDINARY;
    if (result == 0 && shares_memory) {
        thread_mode = THREAD_VFORKED;
        vforked_actions = cloning.actions;
    } else if (result == 0) {
        become_forked_child();
    } else if (shares_memory) {
        take_back_from_vforked_child();
    }
    trace_cloned(result, shares_memory);
    if (!shares_memory) {
        actions_unlock();
        lock_release(&retire_lock);
    }
    if (result != 0)
        fuse_resume(shares_memory ? QUIESCE_VFORK : QUIESCE_FORK);
    else
        pending_faults = 0;
    if (result == 0 && (cloning.flags & CLONE_CLEAR_SIGHAND))
        actions_cleared();
    if (result == 0 && !shares_memory)
        actions_forked();
    signal_mask_swap(cloning.mask);
    masks_raise_pending();
    return result;
}
