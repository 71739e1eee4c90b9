#include "threads/policy.h"

#include "calls/calls.h"
#include "process/descriptors.h"
#include "process/helper.h"
#include "process/process.h"
#include "rules/load.h"
#include "threads/clock.h"
#include "threads/crew.h"
#include "threads/futex.h"
#include "threads/home.h"
#include "threads/identity.h"
#include "threads/watchdog.h"

/* A thread that serves one request and ends should pay nothing. */
#define FIRST_WAITS 4

/* A trip costs about as much as these switches save. */
#define SWITCHES_TO_PAY 6
#define MOST_PATIENCE 4096

static THREAD_LOCAL unsigned waits; /* at home since the last trip */
static THREAD_LOCAL unsigned patience = FIRST_WAITS;
static THREAD_LOCAL bool has_served;
static THREAD_LOCAL bool is_main;

static unsigned more_patience(void) {
    return SMALLER(2 * patience + FIRST_WAITS, MOST_PATIENCE);
}

static void returned(enum counter reason) {
    bool paid = own_thread->switches >= SWITCHES_TO_PAY && reason != COUNTER_home_for_computing;
    if (reason == COUNTER_home_for_stop || reason == COUNTER_home_for_stall)
        return;
    waits = 0;
    patience = paid ? patience / 4 : more_patience();
}

void policy_start(void) {
    home_hooks.returned = returned;
    /* The kernel gives it the process's signals first, and at home they are never late. */
    is_main = true;
}

/* Whether the thread is about to block as a server's threads do: for a socket, or for another
 * thread to hand it work. */
static bool waits_for_work(const struct call *call) {
    enum effect effect = facts_of(call->number).effect;
    if (effect == EFFECT_WAIT)
        return timeout_of(call) > 0;
    if (call->number == SYS_futex)
        return futex_is_private_wait(call) && (has_served || (LOAD(crew_is_open) && !call->arg[3]));
    if (effect != EFFECT_RECEIVE && effect != EFFECT_SEND)
        return false;
    const struct connection *connection = connection_of((int)call->arg[0]);
    if (!connection)
        return false;
    has_served = true;
    return call_blocks_for_input(call, connection->nonblocking);
}

static bool is_busy(void) {
    static struct load load;
    static const void *last_thread;
    /* One thread alone has nobody to switch to. */
    if (LOAD(last_thread) == &waits)
        return false;
    STORE(last_thread, &waits);
    return load_count(&load, carrier_threshold) &&
           load_is_heavy(&load, carrier_threshold, clock_now());
}

/* The kernel would put the home's next signal on top of the handler that is running there. */
static bool is_on_alternate_stack(void) {
    stack_t stack = {0};
    SYS(sigaltstack, NULL, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

void policy_leave_now(void) {
    if (parking.signal || LOAD(helper_pauses) || LOAD(watchdog_sees_standstill) ||
        !(LOAD(crew_is_open) || crew_may_start()))
        return;
    if (!own_thread) {
        if (!thread_make_own())
            return;
        home_hooks.prepare();
    }
    /* First, so that a summons for whatever changes from here on is not lost. */
    __atomic_store_n(&own_thread->summons, 0, __ATOMIC_SEQ_CST);
    uint64_t identity = identity_of_thread();
    if (identity != NO_IDENTITY && !LOAD(crew_is_open) && !crew_start(identity))
        return;
    if (is_on_alternate_stack())
        return;
    __atomic_add_fetch(&threads_away, 1, __ATOMIC_SEQ_CST);
    bool open = LOAD(crew_is_open);
    if (open && identity == crew_identity) {
        home_leave();
        return;
    }
    __atomic_sub_fetch(&threads_away, 1, __ATOMIC_SEQ_CST);
    COUNT_MANY(declined_identity, open || identity == NO_IDENTITY);
    waits = 0;
    patience = more_patience();
}

void policy_before_call(const struct call *call) {
    if (is_main || !waits_for_work(call))
        return;
    if (waits < patience)
        waits++;
    else if (LOAD(crew_is_open) || is_busy())
        policy_leave_now();
}
