#include "threads/scheduler.h"

#include "fuse/sockets/executor.h"
#include "process/process.h"
#include "threads/clock.h"
#include "threads/poller.h"

#include <linux/futex.h>

/* A carrier that never runs out of threads flushes and polls this often. */
#define POLL_NS MILLISECOND

/* Work that is worth waking an idle carrier for. */
#define SHARE_NS (MILLISECOND / 25)

static struct thread *offered; /* the latest first */
static int idle_carriers;
static bool ending;

enum { WATCHER_WATCHES, WATCHER_DOZES, WATCHER_ROUSED };
static int watcher;

void scheduler_rouse_watcher(void) {
    if (__atomic_exchange_n(&watcher, WATCHER_ROUSED, __ATOMIC_SEQ_CST) != WATCHER_ROUSED)
        futex_wake(&watcher);
}

static void sleep_as_watcher(int state, long until) {
    const struct timespec time = timespec_of(until);
    SYS(futex, &watcher, FUTEX_WAIT_BITSET_PRIVATE, state, &time, 0, FUTEX_BITSET_MATCH_ANY);
}

/* A carrier stops counting itself idle and then looks here, so one of the two sees the other. */
void scheduler_watch_until(long if_busy, long if_idle) {
    int watches = WATCHER_WATCHES;
    if (if_idle > if_busy && __atomic_compare_exchange_n(&watcher, &watches, WATCHER_DOZES, false,
                                                         __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        sleep_as_watcher(WATCHER_DOZES,
                         LOAD(idle_carriers) == (int)carrier_count ? if_idle : if_busy);
    else
        sleep_as_watcher(WATCHER_WATCHES, if_busy);
    __atomic_store_n(&watcher, WATCHER_WATCHES, __ATOMIC_SEQ_CST);
}

void scheduler_offer(struct thread *thread) {
    thread->next_ready = LOAD(offered);
    while (!__atomic_compare_exchange_n(&offered, &thread->next_ready, thread, true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        continue;
    /* A carrier counts itself idle and then looks here, so one of the two sees the other. */
    if (LOAD(idle_carriers))
        poller_ring();
}

void scheduler_take_offered(void (*take)(struct thread *)) {
    if (!LOAD(offered))
        return;
    struct thread *earliest = NULL;
    struct thread *next = NULL;
    for (struct thread *thread = __atomic_exchange_n(&offered, NULL, __ATOMIC_ACQUIRE); thread;
         thread = next) {
        next = thread->next_ready;
        thread->next_ready = earliest;
        earliest = thread;
    }
    for (; earliest; earliest = next) {
        next = earliest->next_ready;
        take(earliest);
    }
}

static void enqueue(struct thread *thread) {
    queue_add(&own_carrier->ready, thread);
}

void scheduler_share(const struct carrier *carrier) {
    const struct thread *current = carrier->current;
    long waiting = LOAD(carrier->ready.length);
    if (waiting && LOAD(idle_carriers) && current && waiting * current->usual_run_ns > SHARE_NS)
        poller_ring();
}

bool scheduler_unblock(struct thread *thread) {
    for (;;) {
        int state = __atomic_load_n(&thread->state, __ATOMIC_SEQ_CST);
        if (state == BLOCKED && thread_moves(thread, BLOCKED, READY))
            return true;
        if (state != BLOCKED && (state != RUNNING || thread_moves(thread, RUNNING, NOTIFIED)))
            return false;
    }
}

void scheduler_wake(struct thread *thread) {
    if (!scheduler_unblock(thread))
        return;
    if (!own_carrier) {
        scheduler_offer(thread);
        return;
    }
    enqueue(thread);
    scheduler_share(own_carrier);
}

static bool steal(const struct carrier *thief) {
    struct queue *longest = NULL;
    unsigned most = 0;
    for (unsigned i = 0; i < LOAD(carrier_count); i++) {
        unsigned length = LOAD(carriers[i]->ready.length);
        if (length > most && carriers[i] != thief) {
            longest = &carriers[i]->ready;
            most = length;
        }
    }
    struct thread *thread = NULL;
    for (unsigned left = (most + 1) / 2; left && (thread = queue_take(longest)); left--) {
        COUNT(threads_stolen);
        enqueue(thread);
    }
    return most;
}

static void poll_for_threads(struct carrier *carrier, bool sleeps) {
    if (sleeps)
        STORE(carrier->busy_since, 0);
    poller_poll(sleeps, scheduler_wake);
    carrier->polled_at = clock_now();
    STORE(carrier->busy_since, carrier->polled_at);
}

struct thread *scheduler_next(struct carrier *carrier) {
    struct thread *favoured = carrier->favoured;
    if (UNLIKELY(favoured)) {
        carrier->favoured = NULL;
        return favoured;
    }
    for (;;) {
        if (carrier->busy_since - carrier->polled_at > POLL_NS &&
            (LOAD(carrier->ready.length) || LOAD(offered))) {
            send_off_own();
            poll_for_threads(carrier, false);
        }
        scheduler_take_offered(enqueue);
        struct thread *thread = queue_take(&carrier->ready);
        if (thread)
            return thread;
        if (holds_output()) {
            send_off_own();
            STORE(carrier->busy_since, clock_now());
        }
        if (steal(carrier))
            continue;

        __atomic_add_fetch(&idle_carriers, 1, __ATOMIC_SEQ_CST);
        if (!LOAD(offered) && !LOAD(ending))
            poll_for_threads(carrier, true);
        __atomic_sub_fetch(&idle_carriers, 1, __ATOMIC_SEQ_CST);
        if (UNLIKELY(LOAD(watcher) == WATCHER_DOZES))
            scheduler_rouse_watcher();
        if (LOAD(ending))
            return NULL;
    }
}

void scheduler_put_back(struct carrier *carrier, struct thread *thread) {
    STORE(thread->state, READY);
    if (carrier->departure == DEPARTURE_GIVES_WAY) {
        queue_add_first(&carrier->ready, thread);
        return;
    }
    /* What it yields to may be at home, or have yet to be polled for. */
    if (carrier->departure == DEPARTURE_YIELDS && !LOAD(carrier->ready.length)) {
        send_off_own();
        SYS(sched_yield);
        poll_for_threads(carrier, false);
        scheduler_take_offered(enqueue);
    }
    enqueue(thread);
}

void scheduler_reset(void) {
    ending = false;
    idle_carriers = 0;
    offered = NULL;
}

void scheduler_end(void) {
    __atomic_store_n(&ending, true, __ATOMIC_SEQ_CST);
    poller_ring();
}

/* Each carrier wakes the next. */
void scheduler_leave(void) {
    poller_poll(false, scheduler_wake);
    poller_ring();
}
