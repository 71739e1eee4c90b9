/* A thread's handlers, and when each is due. Only at a probe or in these functions does any run,
 * but a probe may be in a signal handler. */
#include "interrupt/handlers.h"

#include "api/export.h"
#include "interrupt/budget.h"
#include "interrupt/pace.h"

#include <ferry/interrupt.h>

#define LONGEST_INTERVAL (UINT64_C(1) << 60)
#define MOST_DEBT 8         /* intervals that are made up for after a delay */
#define FIRINGS_PER_LOOK 32 /* at how long handlers take */

/* The clock is much of the cost of a firing. So while a lone handler's code runs at a steady speed,
 * some firings in a row are *blind*: they trust the budget. */
#define BLIND_FIRINGS 6
#define LONGEST_BLIND_INTERVAL 40000

struct handler {
    void (*function)(void *); /* NULL if the place is free */
    void *argument;
    uint64_t interval;
    uint64_t due;
    uint64_t earliest; /* to fire a little early is cheaper than to look again */
    uint64_t fired;
};

struct interrupts {
    bool is_busy;
    bool is_late;   /* the budget ran out while they were disabled */
    uint8_t places; /* none beyond these is taken */
    bool is_slow;   /* the handlers were, when they were last timed */
    uint8_t until_look;
    uint8_t blind_left;
    uint8_t blind_done; /* since the clock was read */
    bool wants_time;    /* the program has asked for it */
    int32_t blind_grant;
    unsigned disabled;
    int *error;
    uint64_t latest; /* time that was read */
    uint64_t elapsed;
    uint64_t shortest;
    struct pace pace;
    struct handler handlers[FERRY_INTERRUPT_HANDLERS];
};

static THREAD_LOCAL struct interrupts own;

static bool enter(void) {
    bool was_busy = own.is_busy;
    own.is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return was_busy;
}

static int32_t leave(bool was_busy, int32_t budget) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.is_busy = was_busy;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!was_busy)
        ferry_interrupt_budget = budget;
    return budget;
}

static ALWAYS_INLINE void schedule(struct handler *handler, uint64_t now) {
    uint64_t half = handler->interval / 2;
    handler->earliest = LARGER(handler->due - half, now + half);
}

static ALWAYS_INLINE void run(const struct handler *handler) {
    int error = *own.error;
    handler->function(handler->argument);
    *own.error = error;
}

static ALWAYS_INLINE void fire(struct handler *handler, uint64_t now, bool has_slept) {
    uint64_t debt = has_slept ? 0 : SMALLER(MOST_DEBT * handler->interval, now);
    own.elapsed = now - handler->fired;
    handler->fired = now;
    handler->due = LARGER(handler->due, now - debt) + handler->interval;
    schedule(handler, now);
    run(handler);
}

/* The time after the handlers that began at `start`, as far as it is worth knowing. A lone one is
 * timed now and then, and always while it is slow. */
static ALWAYS_INLINE uint64_t time_handlers(uint64_t start) {
    if (LIKELY(own.until_look && own.places == 1)) {
        own.until_look--;
        return start;
    }
    uint64_t end = arch_cycles();
    own.is_slow = end - start > own.shortest / 8;
    own.until_look = own.is_slow ? 0 : FIRINGS_PER_LOOK - 1;
    return end;
}

/* When to look at the clock next. */
static ALWAYS_INLINE uint64_t aim_of(const struct handler *handler) {
    return LARGER(handler->due, handler->earliest + handler->interval / 4);
}

static ALWAYS_INLINE int32_t grant(uint64_t now) {
    uint64_t aim = UINT64_MAX;
    for (struct handler *handler = own.handlers; handler < own.handlers + own.places; handler++)
        aim = handler->function ? SMALLER(aim, aim_of(handler)) : aim;
    /* Slow handlers may all be due again already. */
    uint64_t soonest = now + (own.is_slow ? own.shortest / 2 : 0);
    return pace_grant(&own.pace, now, LARGER(aim, soonest) - now);
}

/* The counter may start afresh after a suspend or a migration. */
static ALWAYS_INLINE uint64_t read_clock(void) {
    uint64_t now = arch_cycles();
    if (LIKELY(now >= own.latest))
        return own.latest = now;
    for (struct handler *handler = own.handlers; handler < own.handlers + own.places; handler++) {
        handler->fired = now;
        handler->due = now + handler->interval;
        schedule(handler, now);
    }
    own.blind_done = 0;
    own.pace.granted = 0;
    return own.latest = now;
}

/* Enters the blind firings in the lone handler's books. */
static void account_for_blind(uint64_t now) {
    struct handler *handler = &own.handlers[0];
    if (own.blind_done) {
        handler->due += own.blind_done * handler->interval;
        handler->fired = now - (now - handler->fired) / (own.blind_done + 1U);
        schedule(handler, handler->fired);
    }
    own.blind_left = own.blind_done = 0;
}

static int32_t grant_blind(uint64_t now) {
    const struct handler *handler = &own.handlers[0];
    uint64_t end = aim_of(handler) + BLIND_FIRINGS * handler->interval;
    own.blind_left = BLIND_FIRINGS;
    return own.blind_grant = pace_grant(&own.pace, now, (end - now) / (BLIND_FIRINGS + 1));
}

static __attribute__((noinline)) int32_t look_at_clock(int32_t left) {
    uint64_t now = read_clock();
    bool was_blind = own.blind_done;
    bool is_steady = pace_learn(&own.pace, now, left, (own.blind_done + 1U) * own.shortest);
    account_for_blind(now);
    if (UNLIKELY(own.disabled)) {
        own.is_late = true;
        own.pace.granted = 0;
        return leave(false, LARGEST_GRANT);
    }
    /* A handler may change the list, or disable the others. */
    bool has_fired = false;
    for (struct handler *handler = own.handlers; handler < own.handlers + own.places; handler++) {
        if (handler->function && now >= handler->earliest && !own.disabled) {
            fire(handler, now, left <= FERRY_BUDGET_UNKNOWN);
            has_fired = true;
        }
    }
    now = has_fired ? time_handlers(now) : now;
    /* Between two blind runs one interval is timed alone, which shows how much they vary. */
    bool goes_blind = is_steady && !was_blind && own.places == 1 && own.handlers[0].fired == now &&
                      !own.is_slow && !own.wants_time && own.shortest <= LONGEST_BLIND_INTERVAL;
    return leave(false, goes_blind ? grant_blind(now) : grant(now));
}

int32_t ferry_interrupt_expire(int32_t left) {
    ferry_interrupt_budget = LARGEST_GRANT;
    if (UNLIKELY(own.is_busy || !own.places))
        return LARGEST_GRANT;
    enter();
    if (!own.blind_left || own.disabled || left < -own.blind_grant)
        return look_at_clock(left);
    own.blind_left--;
    own.blind_done++;
    own.pace.granted += own.blind_grant - left;
    run(&own.handlers[0]);
    return leave(false, own.blind_grant);
}

static struct handler *find(void (*function)(void *), const void *argument) {
    for (struct handler *each = own.handlers; each < own.handlers + LENGTH(own.handlers); each++)
        if (each->function == function && each->argument == argument)
            return each;
    return NULL;
}

static bool enter_to_change(void) {
    bool was_busy = enter();
    account_for_blind(read_clock());
    own.blind_grant = 0; /* if a blind firing has called this, the next probe finds the budget */
    own.pace.granted = 0;
    return was_busy;
}

static void leave_changed(bool was_busy) {
    own.places = 0;
    own.shortest = LONGEST_INTERVAL;
    for (unsigned i = 0; i < LENGTH(own.handlers); i++) {
        if (own.handlers[i].function) {
            own.places = i + 1;
            own.shortest = SMALLER(own.shortest, own.handlers[i].interval);
        }
    }
    leave(was_busy, was_busy || !own.places ? LARGEST_GRANT : grant(arch_cycles()));
}

EXPORTED int ferry_interrupt_register(uint64_t cycles, void (*handler)(void *), void *arg) {
    if (!handler || cycles < FERRY_INTERRUPT_SHORTEST)
        return -EINVAL;
    bool was_busy = enter_to_change();
    struct handler *place = find(handler, arg);
    place = place ? place : find(NULL, NULL);
    if (place) {
        uint64_t now = arch_cycles();
        uint64_t interval = SMALLER(cycles, LONGEST_INTERVAL);
        *place = (struct handler){handler, arg, interval, .due = now + interval, .fired = now};
        schedule(place, now);
        own.error = &errno;
        own.until_look = 0;
        own.pace.rate = own.pace.rate ? own.pace.rate : FIRST_RATE;
    }
    leave_changed(was_busy);
    return place ? 0 : -ENOSPC;
}

EXPORTED int ferry_interrupt_remove(void (*handler)(void *), void *arg) {
    bool was_busy = enter_to_change();
    struct handler *place = handler ? find(handler, arg) : NULL;
    if (place)
        *place = (struct handler){0};
    leave_changed(was_busy);
    return place ? 0 : -ENOENT;
}

EXPORTED void ferry_interrupt_unregister(void) {
    bool was_busy = enter_to_change();
    for (unsigned i = 0; i < own.places; i++)
        own.handlers[i] = (struct handler){0};
    leave_changed(was_busy);
}

EXPORTED void ferry_interrupt_disable(void) {
    own.disabled++;
}

/* Not left to the next probe, which may again be where they are disabled. */
EXPORTED void ferry_interrupt_enable(void) {
    own.disabled -= own.disabled > 0;
    if (own.disabled || !own.is_late || own.is_busy)
        return;
    own.is_late = false;
    ferry_interrupt_expire(ferry_interrupt_budget);
}

EXPORTED uint64_t ferry_interrupt_elapsed(void) {
    own.wants_time = true;
    own.blind_left = 0;
    if (own.blind_done) /* this once, the last firing has no time */
        return (arch_cycles() - own.handlers[0].fired) / (own.blind_done + !own.is_busy);
    if (own.is_busy)
        return own.elapsed;
    uint64_t fired = 0;
    for (unsigned i = 0; i < own.places; i++)
        fired = LARGER(fired, own.handlers[i].fired);
    return fired ? arch_cycles() - fired : 0;
}

long ferry_interrupt_instructions(void) {
    return (long)((unsigned __int128)own.elapsed * own.pace.rate * FERRY_INSTRUCTIONS_PER_UNIT >>
                  RATE_SHIFT);
}

/* Without --interrupts, the calls stay. */
EXPORTED void ferry_probes_off(void) {}
EXPORTED void ferry_probes_on(void) {}
