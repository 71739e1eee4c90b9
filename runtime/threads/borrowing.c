#include "threads/borrowing.h"

#include "calls/calls.h"
#include "control/host.h"
#include "fuse/fuse.h"
#include "process/log.h"
#include "process/process.h"
#include "threads/calls/carried.h"
#include "threads/calls/cpu_time.h"
#include "threads/calls/disk.h"
#include "threads/calls/notes.h"
#include "threads/calls/placement.h"
#include "threads/carrier.h"
#include "threads/crew.h"
#include "threads/futex.h"
#include "threads/policy.h"
#include "threads/waiting.h"

#include <sys/socket.h>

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
    result = make_at_home(call, make);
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
                                            : make_at_home(call, make);
    obey_summons();
    return result;
}
