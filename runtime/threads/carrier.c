#include "threads/carrier.h"

#include "fuse/fuse.h"
#include "fuse/sockets/send.h"
#include "process/process.h"
#include "threads/clock.h"
#include "threads/poller.h"

#include <linux/futex.h>

/* A carrier that never runs out of threads flushes and polls this often. */
#define POLL_NS MILLISECOND

/* Work that is worth waking an idle carrier for. */
#define SHARE_NS (MILLISECOND / 25)

/* A thread that usually runs for longer gains nothing, and needs the kernel's fair shares. */
#define LONG_RUN_NS MILLISECOND

#define CPU_READ_NS (MILLISECOND / 2)
#define CACHE_LINE_BYTES 64
#define PREFETCHED_STACK_BYTES 1536

/* What the kernel raises in the thread that caused it, and so must not be blocked. */
#define CARRIER_MASK                                                                   \
    (~(FAULT_SIGNALS | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGTRAP) | \
       SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(KICK_SIGNAL)))

struct carrier *carriers[MOST_CARRIERS];
unsigned carrier_count;

static struct thread *offered; /* the latest first */
static int idle_carriers;
static bool ending;

enum { WATCHER_WATCHES, WATCHER_DOZES, WATCHER_ROUSED };
static int watcher;

void carriers_rouse_watcher(void) {
    if (__atomic_exchange_n(&watcher, WATCHER_ROUSED, __ATOMIC_SEQ_CST) != WATCHER_ROUSED)
        futex_wake(&watcher);
}

static void sleep_as_watcher(int state, long until) {
    const struct timespec time = timespec_of(until);
    SYS(futex, &watcher, FUTEX_WAIT_BITSET_PRIVATE, state, &time, 0, FUTEX_BITSET_MATCH_ANY);
}

/* A carrier stops counting itself idle and then looks here, so one of the two sees the other. */
void carriers_watch_until(long if_busy, long if_idle) {
    int watches = WATCHER_WATCHES;
    if (if_idle > if_busy && __atomic_compare_exchange_n(&watcher, &watches, WATCHER_DOZES, false,
                                                         __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        sleep_as_watcher(WATCHER_DOZES,
                         LOAD(idle_carriers) == (int)carrier_count ? if_idle : if_busy);
    else
        sleep_as_watcher(WATCHER_WATCHES, if_busy);
    __atomic_store_n(&watcher, WATCHER_WATCHES, __ATOMIC_SEQ_CST);
}

void carriers_offer(struct thread *thread) {
    thread->next_ready = LOAD(offered);
    while (!__atomic_compare_exchange_n(&offered, &thread->next_ready, thread, true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        continue;
    /* A carrier counts itself idle and then looks here, so one of the two sees the other. */
    if (LOAD(idle_carriers))
        poller_ring();
}

void carriers_take_offered(void (*take)(struct thread *)) {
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

static void share_if_busy(const struct carrier *carrier) {
    const struct thread *current = carrier->current;
    long waiting = LOAD(carrier->ready.length);
    if (waiting && LOAD(idle_carriers) && current && waiting * current->usual_run_ns > SHARE_NS)
        poller_ring();
}

bool carrier_unblock(struct thread *thread) {
    for (;;) {
        int state = __atomic_load_n(&thread->state, __ATOMIC_SEQ_CST);
        if (state == BLOCKED && thread_moves(thread, BLOCKED, READY))
            return true;
        if (state != BLOCKED && (state != RUNNING || thread_moves(thread, RUNNING, NOTIFIED)))
            return false;
    }
}

void carrier_wake(struct thread *thread) {
    if (!carrier_unblock(thread))
        return;
    if (!own_carrier) {
        carriers_offer(thread);
        return;
    }
    enqueue(thread);
    share_if_busy(own_carrier);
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
    poller_poll(sleeps, carrier_wake);
    carrier->polled_at = clock_now();
    STORE(carrier->busy_since, carrier->polled_at);
}

/* NULL if the carrier is to end. */
static struct thread *next_thread(struct carrier *carrier) {
    for (;;) {
        if (carrier->busy_since - carrier->polled_at > POLL_NS &&
            (LOAD(carrier->ready.length) || LOAD(offered))) {
            flush_own();
            poll_for_threads(carrier, false);
        }
        carriers_take_offered(enqueue);
        struct thread *thread = queue_take(&carrier->ready);
        if (thread)
            return thread;
        if (holds_output()) {
            flush_own();
            STORE(carrier->busy_since, clock_now());
        }
        if (steal(carrier))
            continue;

        __atomic_add_fetch(&idle_carriers, 1, __ATOMIC_SEQ_CST);
        if (!LOAD(offered) && !LOAD(ending))
            poll_for_threads(carrier, true);
        __atomic_sub_fetch(&idle_carriers, 1, __ATOMIC_SEQ_CST);
        if (UNLIKELY(LOAD(watcher) == WATCHER_DOZES))
            carriers_rouse_watcher();
        if (LOAD(ending))
            return NULL;
    }
}

/* The carrier's own clock needs a system call, so it only bounds what a preemption would add. */
long carrier_charge(long now) {
    struct carrier *carrier = own_carrier;
    long run = now - carrier->charged_until;
    if (UNLIKELY(now - carrier->cpu_read_at > CPU_READ_NS)) {
        long unspent = clock_ask(CLOCK_THREAD_CPUTIME_ID) - carrier->cpu_spent;
        carrier->cpu_read_at = now;
        run = SMALLER(run, LARGER(unspent, 0));
        carrier->cpu_spent += LARGER(unspent - run, 0);
    }
    carrier->cpu_spent += run;
    carrier->charged_until = now;
    STORE(carrier->current->carried_ns, carrier->current->carried_ns + run);
    return run;
}

static void account(struct carrier *carrier, struct thread *thread) {
    long now = clock_now();
    long run = carrier_charge(now);
    STORE(carrier->current, NULL);
    STORE(carrier->busy_since, now);
    STORE(carrier->switches, carrier->switches + 1);
    thread->switches++;
    /* One long run proves little. */
    thread->usual_run_ns += (SMALLER(run, 2 * LONG_RUN_NS) - thread->usual_run_ns) / 4;
    if (thread->usual_run_ns > LONG_RUN_NS)
        thread_mark(thread, COUNTER_home_for_computing);
    thread->last_executor = carrier->executor;
    thread->last_hold = carrier->executor->holds;
    history_interrupt(&carrier->executor->history);
    COUNT(thread_switches);
}

static void put_down(struct carrier *carrier, struct thread *thread) {
    if (LOAD(thread->summons)) {
        thread_send_home(thread, 0);
        return;
    }
    /* A summons from now on finds the thread, since its home keeps looking. */
    if (carrier->departure == DEPARTURE_BLOCKS && thread_moves(thread, RUNNING, BLOCKED))
        return;
    STORE(thread->state, READY);
    /* What it yields to may be at home, or have yet to be polled for. */
    if (carrier->departure == DEPARTURE_YIELDS && !LOAD(carrier->ready.length)) {
        flush_own();
        SYS(sched_yield);
        poll_for_threads(carrier, false);
        carriers_take_offered(enqueue);
    }
    enqueue(thread);
}

static void prefetch_range(const void *start, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
}

/* With hundreds of threads, what the next one needs first has left the caches. It may be stolen
 * meanwhile, and then this is only in vain. */
static void prefetch_next(const struct carrier *carrier) {
    const struct thread *next = LOAD(carrier->ready.first);
    if (!next)
        return;
    prefetch_range(LOAD(next->next_ready), offsetof(struct thread, vectors));
    prefetch_range(LOAD(next->stack_pointer), PREFETCHED_STACK_BYTES);
    prefetch_range(THREAD_LOCAL_AT(LOAD(next->thread_pointer), own_carrier) - 32, 512);
    prefetch_range(LOAD(next->thread_pointer), 64);
    prefetch_range(&next->vectors, sizeof next->vectors);
    prefetch_range(next->watched, 64);
}

static void carry(struct carrier *carrier, struct thread *thread) {
    STORE(thread->carrier_id, carrier->kernel_thread.id);
    /* Whoever has woken or summoned it and still saw READY has done its writes by now. */
    __atomic_store_n(&thread->state, RUNNING, __ATOMIC_SEQ_CST);
    if (UNLIKELY(LOAD(thread->summons))) {
        thread_send_home(thread, 0);
        return;
    }
    void *stack_pointer = thread->stack_pointer;
    thread->stack_pointer = (void *)arch_nothing_suspended;
    STORE(carrier->current, thread);
    carrier->charged_until = carrier->busy_since;
    share_if_busy(carrier);
    prefetch_next(carrier);
    if (thread->last_executor != carrier->executor)
        executor_flush_through(thread->last_executor, thread->last_hold);

    *THREAD_LOCAL_AT(thread->thread_pointer, own_carrier) = carrier;
    *THREAD_LOCAL_AT(thread->thread_pointer, own_executor) = carrier->executor;
    *THREAD_LOCAL_AT(thread->thread_pointer, thread_counters) = carrier->counters;
    *THREAD_LOCAL_AT(thread->thread_pointer, others_are_ready) = LOAD(carrier->ready.length);
    arch_vectors_restore(&thread->vectors);
    arch_switch(&carrier->stack_pointer, stack_pointer, thread->thread_pointer);
    arch_vectors_save(&thread->vectors);

    account(carrier, thread);
    put_down(carrier, thread);
}

static void run(void *argument) {
    struct carrier *carrier = own_carrier = argument;
    const stack_t stack = {.ss_sp = carrier->signal_stack, .ss_size = sizeof carrier->signal_stack};
    own_executor = carrier->executor;
    carrier->counters = thread_counters;
    carrier->thread_pointer = arch_thread_pointer();
    carrier->cpu_spent = 0;
    carrier->polled_at = clock_now();
    STORE(carrier->busy_since, carrier->polled_at);
    SYS(sigaltstack, &stack, NULL);
    signal_mask_swap(CARRIER_MASK);
    COUNT(carriers_started);
    for (struct thread *thread; (thread = next_thread(carrier));)
        carry(carrier, thread);
    signal_mask_swap(~UINT64_C(0));
    /* Each ends the next. */
    poller_poll(false, carrier_wake);
    poller_ring();
    fuse_thread_end();
}

unsigned carriers_start(unsigned count) {
    ending = false;
    STORE(carrier_count, 0);
    for (unsigned i = 0; i < count; i++) {
        if (!carriers[i])
            STORE(carriers[i], pages_map(sizeof *carriers[i]));
        struct carrier *carrier = carriers[i];
        if (!carrier || !(carrier->executor = executor_take()))
            break;
        /* Each thread guards against crashes before it is first borrowed. */
        executor_prepare_to_hold(carrier->executor);
        STORE(carrier_count, i + 1);
        if (!extra_thread_start(&carrier->kernel_thread, run, carrier)) {
            STORE(carrier_count, i);
            executor_give_back(carrier->executor);
            break;
        }
    }
    return carrier_count;
}

void carriers_end(void) {
    __atomic_store_n(&ending, true, __ATOMIC_SEQ_CST);
    poller_ring();
    for (unsigned i = 0; i < carrier_count; i++)
        extra_thread_join(&carriers[i]->kernel_thread);
    STORE(carrier_count, 0);
}

void carriers_forked(void) {
    for (unsigned i = 0; i < carrier_count; i++) {
        carriers[i]->ready = (struct queue){0};
        carriers[i]->current = NULL;
    }
    carrier_count = 0;
    idle_carriers = 0;
    offered = NULL;
}

bool carrier_has_stack(const void *stack) {
    for (unsigned i = 0; i < LOAD(carrier_count); i++)
        if (stack == carriers[i]->signal_stack)
            return true;
    return false;
}

void carrier_depart(enum departure departure) {
    struct carrier *carrier = own_carrier;
    carrier->departure = departure;
    arch_switch(&own_thread->stack_pointer, carrier->stack_pointer, carrier->thread_pointer);
}

void carrier_go_home(enum counter reason) {
    if (!own_carrier)
        return;
    thread_mark(own_thread, reason);
    carrier_depart(DEPARTURE_HOME);
}

bool carrier_block(long deadline) {
    struct thread *thread = own_thread;
    if (deadline == FOREVER) {
        carrier_depart(DEPARTURE_BLOCKS);
        return true;
    }
    /* The home sets its alarm and then reads the deadline, so one of the two sees the other. */
    __atomic_store_n(&thread->deadline, LARGER(deadline, 1), __ATOMIC_SEQ_CST);
    if (deadline < LOAD(thread->alarm))
        thread_ring_home(thread);
    carrier_depart(DEPARTURE_BLOCKS);
    return __atomic_exchange_n(&thread->deadline, FOREVER, __ATOMIC_ACQ_REL);
}

void carrier_abandon(void *interrupted, enum counter reason) {
    own_thread->interrupted = interrupted;
    signal_mask_swap(CARRIER_MASK);
    carrier_go_home(reason);
    __builtin_trap();
}
