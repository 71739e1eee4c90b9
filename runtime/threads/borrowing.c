#include "threads/borrowing.h"

#include "calls/calls.h"
#include "control/host.h"
#include "fuse/files/lookup.h"
#include "fuse/fuse.h"
#include "process/log.h"
#include "process/process.h"
#include "threads/calls/carried.h"
#include "threads/calls/classes.h"
#include "threads/calls/cpu_time.h"
#include "threads/calls/disk.h"
#include "threads/calls/placement.h"
#include "threads/carrier.h"
#include "threads/crew.h"
#include "threads/futex.h"
#include "threads/identity.h"
#include "threads/policy.h"
#include "threads/waiting.h"

#include <linux/close_range.h>
#include <sys/socket.h>

typedef long maker(const struct call *);

static void send_all_home(void) {
    carrier_go_home(COUNTER_home_for_call);
    crew_stop();
}

static const char *obstacle(void) {
    if (!arch_can_switch() || !clock_start())
        return "this processor or kernel cannot switch them in user space";
    if (process_has_filter && !host_filter_allows_threads())
        return "a seccomp filter forbids calls that carriers need";
    return futexes_start() ? NULL : "there was no memory for Ferry";
}

void borrowing_start(const struct home_hooks *hooks) {
    const char *why = obstacle();
    if (why) {
        log_line("threads stay at home, because ", why);
        settings.threads = false;
        return;
    }
    home_hooks = *hooks;
    policy_start();
    fuse_before_letting_go = send_all_home;
}

void borrowing_thread_begins(const struct call *call) {
    if (call->number == SYS_set_robust_list && LOAD(all_threads))
        home_register_sequences();
}

void borrowing_thread_ends(bool is_last) {
    thread_release_own();
    if (is_last)
        crew_stop();
}

void borrowing_forked(void) {
    threads_forked();

    crew_forked();
    cpu_time_forked();
    policy_start();
}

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

/* Makes a call as it is, wherever the thread is, and notes what carriers need to know of it. */
static long make_noting(const struct call *call, maker *make) {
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

static long call_at_home(const struct call *call, maker *make) {
    if (UNLIKELY(call_message_flags(call) & MSG_OOB))
        classes_note_urgent((int)call->arg[0]);
    if (UNLIKELY(opens_security_label(call)))
        crew_refuse("a security module's rules may differ between them");
    return make_noting(call, make);
}

/* The kernel has sent its signal to the carrier, or a kick has cut the call short. Either way the
 * call has done nothing. */
static bool must_repeat_at_home(const struct call *call, long result) {
    if (result == -EPIPE)
        return !(call_message_flags(call) & MSG_NOSIGNAL);
    return result == CALL_RESTART || result == -EFBIG ||
           (result == -EINTR && call->number != SYS_close);
}

static ALWAYS_INLINE long try_on_carrier(const struct call *call, maker *make,
                                         enum placement placement) {
    switch (placement) {
    case PLACE_ANYWHERE:
        return make_noting(call, make);
    case PLACE_DISK: {
        if (UNLIKELY(disk_is_slow(call->number)))
            carrier_go_home(COUNTER_home_for_disk);
        long start = disk_before(call->number);
        long result = make_noting(call, make);
        disk_after(call->number, start);
        return result;
    }
    case PLACE_RECEIVE:
        return carried_receive(call);
    case PLACE_SEND:
        return carried_send(call);
    case PLACE_POLL:
        return carried_poll(call);
    case PLACE_SLEEP:
        return carried_sleep(call);
    case PLACE_YIELD:
        carrier_depart(DEPARTURE_YIELDS);
        return 0;
    case PLACE_CLOCK:
        return cpu_time_clock(call);
    case PLACE_TIMES:
        return cpu_time_times(call);
    case PLACE_THREAD_ID:
        return own_thread->id;
    case PLACE_HOME:
        break;
    }
    return NOT_CARRIED;
}

static ALWAYS_INLINE long call_on_carrier(const struct call *call, maker *make) {
    enum placement placement = placement_of(call);
    long result = try_on_carrier(call, make, placement);
    if (LIKELY(result >= 0 || !own_carrier ||
               (result != NOT_CARRIED && !must_repeat_at_home(call, result))))
        return result;
    carrier_go_home(placement == PLACE_RECEIVE || placement == PLACE_POLL ||
                            placement == PLACE_SLEEP ||
                            (placement == PLACE_SEND && result == NOT_CARRIED)
                        ? COUNTER_home_for_wait
                        : COUNTER_home_for_call);
    bool has_waited = own_thread->was_waiting || result == -EINTR;
    result = call_at_home(call, make);
    return has_waited && placement == PLACE_DISK ? as_interrupted(result, true) : result;
}

static ALWAYS_INLINE void obey_summons(void) {
    if (own_carrier && UNLIKELY(LOAD(own_thread->summons)))
        carrier_depart(DEPARTURE_HOME);
}

long borrowing_call(const struct call *call, maker *make) {
    if (!own_carrier)
        policy_before_call(call);
    obey_summons();
    long result = call->number == SYS_futex ? futex_call(call)
                  : own_carrier             ? call_on_carrier(call, make)
                                            : call_at_home(call, make);
    obey_summons();
    return result;
}
