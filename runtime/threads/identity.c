#include "threads/identity.h"

#include "base/hash.h"
#include "threads/crew.h"
#include "threads/home.h"

#include <asm/prctl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* The calls that have changed this thread and those that created it. glibc has every thread make
 * the same call for a setuid, so their histories stay equal. */
static THREAD_LOCAL uint64_t history;

/* Any thread may change another's scheduling, so that is asked of the kernel. */
static uint32_t scheduling_changes = 1;
static THREAD_LOCAL uint32_t scheduling_known_at;
static THREAD_LOCAL uint64_t scheduling;

static uint64_t read_scheduling(void) {
    long policy = SYS(sched_getscheduler, 0);
    if (policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE)
        return NO_IDENTITY;
    uint64_t digest = hash_mix(hash_mix(~UINT64_C(0), policy), SYS(getpriority, PRIO_PROCESS, 0));
    /* The thread's stack may be small. */
    uint64_t *allowed = (uint64_t *)own_thread->frame_space;
    long size = SYS(sched_getaffinity, 0, LARGEST_SIGNAL_FRAME, allowed);
    for (long i = 0; i < size / 8; i++)
        digest = hash_mix(digest, allowed[i]);
    return digest;
}

uint64_t identity_of_thread(void) {
    uint32_t changes = LOAD(scheduling_changes);
    if (scheduling_known_at != changes)
        scheduling = read_scheduling();
    scheduling_known_at = changes;
    return scheduling == NO_IDENTITY ? NO_IDENTITY : hash_mix(scheduling, history);
}

void identity_pass_on(void *thread_pointer) {
    *THREAD_LOCAL_AT(thread_pointer, history) = history;
}

static void become_unique(void) {
    static uint64_t serial;
    history = hash_mix(~history, __atomic_add_fetch(&serial, 1, __ATOMIC_RELAXED));
}

static void note_credentials(const struct call *call, long result) {
    history = hash_mix(hash_mix(~history, call->number), result);
    for (int i = 0; i < 3; i++)
        history = hash_mix(history, call->arg[i]);
    uint32_t group = 0;
    for (int i = 0; call->number == SYS_setgroups && result == 0 && i < (int)call->arg[0] &&
                    FETCH(group, call->arg[1] + i * sizeof group);
         i++)
        history = hash_mix(history, group);
}

static void note_scheduling(int id) {
    __atomic_add_fetch(&scheduling_changes, 1, __ATOMIC_SEQ_CST);
    struct thread *thread = thread_with_id(id);
    if (thread)
        thread_summon(thread, COUNTER_home_for_call);
}

static bool prctl_changes_nothing_carried(int option) {
    switch (option) {
    case PR_SET_NAME:
    case PR_GET_NAME:
    case PR_SET_PDEATHSIG:
    case PR_GET_PDEATHSIG:
    case PR_SET_DUMPABLE:
    case PR_GET_DUMPABLE:
    case PR_GET_KEEPCAPS:
    case PR_GET_SECCOMP:
    case PR_GET_SECUREBITS:
    case PR_GET_NO_NEW_PRIVS:
    case PR_CAPBSET_READ:
    case PR_SET_TIMERSLACK:
    case PR_GET_TIMERSLACK:
    case PR_SET_PTRACER:
    case PR_SET_VMA:
        return true;
    default:
        return false;
    }
}

void identity_note(const struct call *call, long result) {
    int first = (int)call->arg[0];
    switch (call->number) {
    case SYS_setuid:
    case SYS_setgid:
    case SYS_setreuid:
    case SYS_setregid:
    case SYS_setresuid:
    case SYS_setresgid:
    case SYS_setgroups:
        note_credentials(call, result);
        break;
    case SYS_chroot:
    case SYS_pivot_root:
        break;
    case SYS_sched_setaffinity:
    case SYS_sched_setscheduler:
    case SYS_sched_setattr:
        note_scheduling(first);
        break;
    case SYS_setpriority:
        note_scheduling((int)call->arg[1]);
        break;
    case SYS_ioprio_set:
        if (result == 0 && call->arg[1] && (int)call->arg[1] != SYS(gettid))
            crew_refuse("the program sets the I/O priority of other threads");
        become_unique();
        break;
    case SYS_rseq:
        if (result == 0 && !home_knows_sequences(call->arg[0]))
            crew_refuse("the program registers restartable sequences itself");
        break;
    case SYS_arch_prctl:
        if (result == 0 && (first == ARCH_SET_GS || first == ARCH_REQ_XCOMP_PERM))
            crew_refuse("the program uses registers that carriers do not switch");
        else if (result == 0 && first == ARCH_SET_CPUID)
            become_unique();
        break;
    default:
        if (!sys_failed(result) &&
            !(call->number == SYS_prctl && prctl_changes_nothing_carried(first)))
            become_unique();
    }
}
