#include "threads/calls/notes.h"

#include "calls/calls.h"
#include "fuse/files/lookup.h"
#include "process/process.h"
#include "threads/calls/classes.h"
#include "threads/calls/cpu_time.h"
#include "threads/crew.h"
#include "threads/identity.h"
#include "threads/thread.h"
#include "threads/waiting.h"

#include <linux/close_range.h>
#include <sys/socket.h>

static long close_one(const struct call *call, maker *make, int fd) {
    waiting_before_close(fd);
    long result = make(call);
    waiting_after_close(fd);
    return result;
}

static long close_many(const struct call *call, maker *make) {
    unsigned first = call->arg[0];
    unsigned last = call->arg[1];
    if (call->arg[2] & CLOSE_RANGE_CLOEXEC)
        return make(call);
    for (unsigned fd = first; fd <= last && fd < LOAD(descriptor_limit); fd++)
        waiting_before_close((int)fd);
    long result = make(call);
    for (unsigned fd = first; fd <= last && fd < LOAD(descriptor_limit); fd++)
        waiting_after_close((int)fd);
    return result;
}

/* The target must not come out of a call before its handler has run. Its home has the signal by
 * now, so it is enough that the thread passes there. */
static void after_sending_signal(const struct call *call) {
    int target = (int)call->arg[0];
    if (call->number == SYS_kill || call->number == SYS_rt_sigqueueinfo) {
        if ((int)call->arg[1] && (target <= 0 || target == control.pid))
            threads_summon_all(COUNTER_home_for_signal);
        return;
    }
    bool names_process = call->number != SYS_tkill;
    struct thread *thread = thread_with_id((int)call->arg[names_process]);
    if (thread && (int)call->arg[names_process + 1])
        thread_summon(thread, COUNTER_home_for_signal);
}

long make_noting(const struct call *call, maker *make) {
    struct call_facts facts = facts_of(call->number);
    if (LIKELY(!(facts.traits & (NOTED | OWN_STATE | SIGNALS | TELLS_TIME)) &&
               facts.effect != EFFECT_IDENTITY))
        return make(call);
    switch (call->number) {
    case SYS_close:
        return close_one(call, make, (int)call->arg[0]);
    case SYS_dup2:
    case SYS_dup3:
        return close_one(call, make, (int)call->arg[1]);
    case SYS_close_range:
        return close_many(call, make);
    case SYS_signalfd:
    case SYS_signalfd4:
        classes_note_delicate();
        break;
    case SYS_futex_waitv:
    case SYS_futex_wake:
    case SYS_futex_wait:
    case SYS_futex_requeue:
        crew_refuse("the program uses the newer futex calls");
        break;
    default:
        if (cpu_time_is_watched(call))
            crew_refuse("the program has the kernel watch a thread's time");
    }
    long result = make(call);
    if ((facts.traits & OWN_STATE) || facts.effect == EFFECT_IDENTITY) {
        if (result != CALL_RESTART)
            identity_note(call, result);
    } else if (result == 0 && call->number == SYS_setsockopt) {
        classes_note_option(call);
    } else if (result == 0 && call->number == SYS_epoll_ctl) {
        classes_note_registration(call);
    } else if (facts.traits & TELLS_TIME) {
        cpu_time_note(call, result);
    } else if (result == 0 && (facts.traits & SIGNALS) && LOAD(threads_away)) {
        after_sending_signal(call);
    }
    return result;
}

long make_at_home(const struct call *call, maker *make) {
    if (UNLIKELY(call_message_flags(call) & MSG_OOB))
        classes_note_urgent((int)call->arg[0]);
    if (UNLIKELY(opens_security_label(call)))
        crew_refuse("a security module's rules may differ between them");
    return make_noting(call, make);
}
