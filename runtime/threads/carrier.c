#include "threads/carrier.h"

#include "fuse/fuse.h"
#include "fuse/sockets/send.h"
#include "process/process.h"
#include "threads/clock.h"
#include "threads/scheduler.h"

/* A thread that usually runs for longer gains nothing, and needs the kernel's fair shares. */
#define LONG_RUN_NS MILLISECOND

#define CPU_READ_NS (MILLISECOND / 2)
#define CACHE_LINE_BYTES 64
#define PREFETCHED_STACK_BYTES 1536
#define OWN_VARIABLES_BYTES 256L /* about all of Ferry's thread-local ones */

/* What the kernel raises in the thread that caused it, and so must not be blocked. */
#define CARRIER_MASK                                                                   \
    (~(FAULT_SIGNALS | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGTRAP) | \
       SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(KICK_SIGNAL)))

struct carrier *carriers[MOST_CARRIERS];
unsigned carrier_count;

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
    scheduler_put_back(carrier, thread);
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
    prefetch_range((char *)THREAD_LOCAL_AT(LOAD(next->thread_pointer), own_carrier) -
                       OWN_VARIABLES_BYTES,
                   2 * OWN_VARIABLES_BYTES);
    __builtin_prefetch(LOAD(next->thread_pointer));
    prefetch_range(&next->vectors, sizeof next->vectors);
    __builtin_prefetch(next->watched);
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
    scheduler_share(carrier);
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
    for (struct thread *thread; (thread = scheduler_next(carrier));)
        carry(carrier, thread);
    signal_mask_swap(~UINT64_C(0));
    scheduler_leave();
    fuse_thread_end();
}

unsigned carriers_start(unsigned count) {
    scheduler_reset();
    STORE(carrier_count, 0);
    for (unsigned i = 0; i < count; i++) {
        if (!carriers[i])
            STORE(carriers[i], pages_map(sizeof *carriers[i]));
        struct carrier *carrier = carriers[i];
        struct executor *executor = carrier ? executor_take() : NULL;
        if (!executor)
            break;
        carrier->executor = executor;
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
    scheduler_end();
    for (unsigned i = 0; i < carrier_count; i++)
        extra_thread_join(&carriers[i]->kernel_thread);
    STORE(carrier_count, 0);
}

void carriers_forked(void) {
    for (unsigned i = 0; i < carrier_count; i++) {
        carriers[i]->ready = (struct queue){0};
        carriers[i]->current = carriers[i]->favoured = NULL;
    }
    carrier_count = 0;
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
