#include "threads/home.h"

#include "fuse/sockets/send.h"
#include "process/process.h"
#include "threads/clock.h"
#include "threads/scheduler.h"

#include <linux/futex.h>
#include <sys/rseq.h>

#define KICK_AGAIN_NS MILLISECOND
#define SMALLEST_SEQUENCE_AREA 32

struct home_hooks home_hooks;

bool home_knows_sequences(long area) {
    return __rseq_size && area == (long)(arch_thread_pointer() + __rseq_offset);
}

/* The kernel would keep the area up to date for the home, not for the carrier. Unregistered, it
 * names no processor, so that sched_getcpu asks and no sequence can commit. */
static long change_sequences(int flags) {
    return __rseq_size ? SYS(rseq, arch_thread_pointer() + __rseq_offset,
                             LARGER(__rseq_size, SMALLEST_SEQUENCE_AREA), flags, RSEQ_SIGNATURE)
                       : -ENOSYS;
}

void home_register_sequences(void) {
    change_sequences(0);
}

/* While the thread is away, its home may write none of its variables. So it counts by hand. */
static void sleep_until(struct thread *thread, int doorbell, long alarm, void *const *unless) {
    struct timespec time = timespec_of(alarm);
    const long arguments[] = {
        (long)&thread->doorbell, FUTEX_WAIT_BITSET, doorbell, alarm == FOREVER ? 0 : (long)&time, 0,
        FUTEX_BITSET_MATCH_ANY};
    thread->home_counters->count[COUNTER_kernel_entries]++;
    arch_syscall_unless(unless, SYS_futex, arguments);
}

/* A real-time signal needs a place in the user's queue. The other can do without. */
static void kick(int carrier) {
    if (arch_syscall(SYS_tgkill, control.pid, carrier, KICK_SIGNAL, 0, 0, 0) == -EAGAIN)
        arch_syscall(SYS_tgkill, control.pid, carrier, SIGBUS, 0, 0, 0);
}

bool home_has_kicked(const siginfo_t *info) {
    bool lost_details = info->si_code == SI_USER && !info->si_pid;
    return info->si_signo == KICK_SIGNAL ||
           (info->si_signo == SIGBUS && (info->si_code == SI_TKILL || lost_details));
}

/* A thread in a queue is sent home by whoever takes it out. A kick does nothing in the gate, so it
 * is repeated; ever more slowly, as kicks pile up for a carrier that is stuck. */
static void fetch(struct thread *thread, int doorbell, long *pause) {
    static void *const never;
    if (thread_moves(thread, BLOCKED, AT_HOME))
        return;
    int state = LOAD(thread->state);
    if (state == READY) {
        sleep_until(thread, doorbell, FOREVER, &never);
    } else if (state == RUNNING || state == NOTIFIED) {
        kick(LOAD(thread->carrier_id));
        sleep_until(thread, doorbell, clock_now() + *pause, &never);
        *pause = SMALLER(*pause + *pause / 2, SECOND);
    }
}

static void keep_time(struct thread *thread, int doorbell) {
    long deadline = LOAD(thread->deadline);
    if (deadline && deadline != FOREVER && deadline <= clock_now() &&
        __atomic_compare_exchange_n(&thread->deadline, &deadline, 0, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST)) {
        if (scheduler_unblock(thread))
            scheduler_offer(thread);
        return;
    }
    __atomic_store_n(&thread->alarm, deadline ? deadline : FOREVER, __ATOMIC_SEQ_CST);
    if (LOAD(thread->deadline) == deadline)
        sleep_until(thread, doorbell, thread->alarm, &thread->arrived.signal);
}

static void wait_for_return(struct thread *thread) {
    for (long pause = KICK_AGAIN_NS;;) {
        int doorbell = LOAD(thread->doorbell);
        if (LOAD(thread->state) == AT_HOME)
            return;
        if (LOAD(thread->arrived.signal))
            thread_mark(thread, COUNTER_home_for_signal);
        if (LOAD(thread->summons))
            fetch(thread, doorbell, &pause);
        else
            keep_time(thread, doorbell);
    }
}

static void take_back(struct thread *thread) {
    own_carrier = NULL;
    own_executor = thread->home_executor;
    thread_counters = thread->home_counters;
    others_are_ready = false;
    __atomic_sub_fetch(&threads_away, 1, __ATOMIC_SEQ_CST);
    executor_flush_through(thread->last_executor, thread->last_hold);
    thread_counters->count[thread->summons]++;
    home_hooks.returned(thread->summons);
}

/* A signal handler reads the flag, on this kernel thread. */
static void set_waiting(struct thread *thread, bool waits) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->home_waits = waits;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Its frame has whatever the home had in its vector registers. No other signal can come now. */
static void take_arrived_signal(struct thread *thread) {
    arch_vectors_restore(&thread->vectors);
    arch_vectors_hand_over(home_hooks.signal_state(thread->arrived.signal));
    parking = thread->arrived;
    thread->arrived.signal = NULL;
}

static _Noreturn void resume_interrupted(struct thread *thread) {
    uint64_t mask = signal_mask_swap(~FAULT_SIGNALS);
    void *interrupted = thread->interrupted;
    void *parked = thread->arrived.signal;
    thread->interrupted = thread->arrived.signal = NULL;
    set_waiting(thread, false);
    home_hooks.resume(interrupted, mask, parked);
    __builtin_trap();
}

/* Runs on the side stack. */
static void lend(void) {
    struct thread *thread = own_thread;
    set_waiting(thread, true);
    /* The vector registers are in that signal's frame. */
    if (parking.signal) {
        set_waiting(thread, false);
        __atomic_sub_fetch(&threads_away, 1, __ATOMIC_SEQ_CST);
        return;
    }
    bool had_sequences = !change_sequences(RSEQ_FLAG_UNREGISTER);
    COUNT(threads_borrowed);
    __atomic_store_n(&thread->state, READY, __ATOMIC_SEQ_CST);
    scheduler_offer(thread);
    wait_for_return(thread);
    take_back(thread);
    if (had_sequences)
        home_register_sequences();
    if (thread->interrupted)
        resume_interrupted(thread);
    arch_vectors_restore(&thread->vectors);
    set_waiting(thread, false);
    if (thread->arrived.signal)
        take_arrived_signal(thread);
}

void home_leave(void) {
    struct thread *thread = own_thread;
    flush_own();
    thread->home_counters = thread_counters;
    thread->home_executor = own_executor;
    thread->last_executor = NULL;
    thread->switches = 0;
    thread->was_waiting = false;
    thread->usual_run_ns = 0;
    thread->alarm = 0;
    arch_vectors_save(&thread->vectors);
    arch_step_aside(&thread->stack_pointer, thread->side_stack + SIDE_STACK_BYTES, lend);
}
