/* Making a call, and serving those of others. */
#include "api/export.h"
#include "interrupt/budget.h"
#include "interrupt/delegate/callers.h"

#include <ferry/interrupt.h>

#define LOOKS_TO_UNLIST 4096
#define SPINS_PER_LOOK 8                     /* at the clock */
#define CYCLES_TO_SLEEP (20 * CYCLES_PER_US) /* beyond its patience, while the lock stays taken */

THREAD_LOCAL struct caller own_caller;

/* A handler that ran with the lock taken could neither call nor serve. */
static void begin_serving(void) {
    ferry_interrupt_disable();
    own_caller.is_serving = true;
}

static void end_serving(struct ferry_delegate *delegate) {
    lock_release(&delegate->lock);
    own_caller.is_serving = false;
    ferry_interrupt_enable();
}

static bool try_lock(struct ferry_delegate *delegate) {
    return LOAD(delegate->lock.state) == LOCK_FREE && lock_try(&delegate->lock);
}

void delegate_change_presence(struct ferry_delegate *delegate, int from, int to) {
    if (LOAD(delegate->presence) == from &&
        __atomic_compare_exchange_n(&delegate->presence, &from, to, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED) &&
        from == OWNER_ASLEEP)
        futex_wake(&delegate->presence);
}

static __attribute__((noinline)) void serve_as_owner(struct ferry_delegate *delegate) {
    delegate->idle_looks = 0;
    if (!try_lock(delegate))
        return;
    begin_serving();
    lines_serve(&delegate->lines, delegate->data);
    end_serving(delegate);
}

bool delegate_look(struct ferry_delegate *delegate) {
    delegate_change_presence(delegate, OWNER_AWAY, OWNER_SERVING);
    if (lines_have_work(&delegate->lines)) {
        serve_as_owner(delegate);
        return true;
    }
    delegate->idle_looks++;
    if (UNLIKELY(delegate->idle_looks % LOOKS_TO_UNLIST == 0))
        lines_unlist_all(&delegate->lines);
    return false;
}

void delegate_on_interrupt(void *argument) {
    struct ferry_delegate *delegate = argument;
    bool was_idle = delegate->idle_looks >= LOOKS_TO_IDLE;
    delegate_look(delegate);
    if (UNLIKELY(was_idle != (delegate->idle_looks >= LOOKS_TO_IDLE)) && delegate->adapts)
        ferry_interrupt_register(was_idle ? BUSY_INTERVAL : IDLE_INTERVAL, delegate_on_interrupt,
                                 delegate);
}

/* With the lock. A call now and then is cheaper to make than the thread is to wake. */
static void wake_owner_if_busy(struct ferry_delegate *delegate) {
    if (LIKELY(LOAD(delegate->presence) != OWNER_ASLEEP))
        return;
    uint64_t now = arch_cycles();
    if (now - delegate->served_at < OWNER_SPIN_CYCLES / 4)
        delegate_change_presence(delegate, OWNER_ASLEEP, OWNER_AWAY);
    delegate->served_at = now;
}

/* With the lock, which it releases. */
static long run_here(struct ferry_delegate *delegate, ferry_delegate_function function,
                     const void *arguments) {
    int saved_errno = errno;
    begin_serving();
    long result = function(delegate->data, arguments);
    wake_owner_if_busy(delegate);
    end_serving(delegate);
    errno = saved_errno;
    return result;
}

/* The same, for all who wait. */
static void stand_in(struct ferry_delegate *delegate, unsigned caller) {
    int saved_errno = errno;
    begin_serving();
    /* An owner that was only slow has answered by now. */
    while (lines_is_out(&delegate->lines, caller)) {
        delegate_change_presence(delegate, OWNER_SERVING, OWNER_AWAY);
        lines_list(&delegate->lines, caller);
        lines_serve(&delegate->lines, delegate->data);
    }
    end_serving(delegate);
    errno = saved_errno;
}

static void await_reply(struct ferry_delegate *delegate, unsigned caller) {
    uint64_t start = arch_cycles();
    for (unsigned spins = 1; lines_is_out(&delegate->lines, caller); spins++) {
        if (spins % SPINS_PER_LOOK) {
            arch_relax();
            continue;
        }
        uint64_t waited = arch_cycles() - start;
        uint64_t patience =
            LOAD(delegate->presence) == OWNER_SERVING ? LOAD(delegate->patience) : 0;
        if (waited > patience + CYCLES_TO_SLEEP) {
            lock_take(&delegate->lock);
            stand_in(delegate, caller);
        } else if (waited > patience && try_lock(delegate)) {
            stand_in(delegate, caller);
        } else {
            /* This loop has no probe, and the owner may be waiting for this thread in turn. */
            ferry_interrupt_expire(FERRY_BUDGET_UNKNOWN);
        }
    }
}

static __attribute__((noinline)) long send_call(struct ferry_delegate *delegate,
                                                ferry_delegate_function function,
                                                const void *arguments, size_t size) {
    unsigned caller = own_caller.is_waiting ? NO_NUMBER : callers_own_number();
    if (UNLIKELY(caller == NO_NUMBER)) {
        lock_take(&delegate->lock);
        return run_here(delegate, function, arguments);
    }
    own_caller.is_waiting = true;
    lines_post(&delegate->lines, caller, function, arguments, size);
    await_reply(delegate, caller);
    own_caller.is_waiting = false;
    return lines_result(&delegate->lines, caller);
}

EXPORTED int ferry_delegate_call(struct ferry_delegate *delegate, ferry_delegate_function function,
                                 const void *arguments, size_t size, long *result) {
    if (UNLIKELY(!delegate || !function || (size && !arguments)))
        return -EINVAL;
    if (UNLIKELY(size > FERRY_DELEGATE_ARGUMENT_BYTES))
        return -E2BIG;
    if (UNLIKELY(own_caller.is_serving))
        return -EDEADLK;
    bool may_run_here =
        LOAD(delegate->host) == &own_caller || LOAD(delegate->presence) != OWNER_SERVING;
    long value = may_run_here && try_lock(delegate)
                     ? run_here(delegate, function, arguments)
                     : send_call(delegate, function, arguments, size);
    if (result)
        *result = value;
    return 0;
}
