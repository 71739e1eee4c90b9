#include "threads/futex.h"

#include "fuse/fuse.h"
#include "process/process.h"
#include "threads/crew.h"
#include "threads/scheduler.h"
#include "threads/waiting.h"

#include <sys/mman.h>

#define REPEATS_TO_FAVOUR 16
#define BUCKET_BITS 12
#define TABLE_BYTES (sizeof(struct bucket) << BUCKET_BITS)

struct bucket {
    struct lock lock;
    int carried; /* waiters in the list */
    int at_home;
    bool home_first; /* the two kinds take turns, so that neither starves */
    struct thread *first;
    struct thread *last;
};

static struct bucket *table;

bool futexes_start(void) {
    table = pages_map(TABLE_BYTES);
    return table && !SYS(madvise, table, TABLE_BYTES, MADV_WIPEONFORK);
}

static struct bucket *bucket_of(long address) {
    return &table[(uint64_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

/* 0 for a call that the kernel will refuse. */
static uint32_t bits_of(const struct call *call) {
    int command = futex_command(call);
    if (call->arg[0] % sizeof(int) || call->arg[0] < 0 ||
        ((call->arg[1] & FUTEX_CLOCK_REALTIME) && command != FUTEX_WAIT_BITSET))
        return 0;
    return command == FUTEX_WAIT || command == FUTEX_WAKE ? FUTEX_BITSET_MATCH_ANY
                                                          : (uint32_t)call->arg[5];
}

static void unlink_waiter(struct bucket *bucket, struct thread *thread) {
    *(thread->futex_previous ? &thread->futex_previous->futex_next : &bucket->first) =
        thread->futex_next;
    *(thread->futex_next ? &thread->futex_next->futex_previous : &bucket->last) =
        thread->futex_previous;
    STORE(bucket->carried, bucket->carried - 1);
    /* Before the waker reads its state. */
    __atomic_store_n(&thread->futex, NULL, __ATOMIC_SEQ_CST);
}

/* A waiter is counted before it reads the word, and a waker has written the word before it reads
 * the counts. So one of the two sees the other. */
static bool join_waiters(struct bucket *bucket, const struct call *call) {
    struct thread *thread = own_thread;
    int value = 0;
    lock_take(&bucket->lock);
    thread->futex = (const int *)call->arg[0];
    thread->futex_bits = bits_of(call);
    thread->futex_repeats = thread->last_futex == call->arg[0] ? thread->futex_repeats + 1 : 0;
    thread->last_futex = call->arg[0];
    thread->futex_next = NULL;
    thread->futex_previous = bucket->last;
    *(bucket->last ? &bucket->last->futex_next : &bucket->first) = thread;
    bucket->last = thread;
    __atomic_add_fetch(&bucket->carried, 1, __ATOMIC_SEQ_CST);
    bool joined = FETCH(value, call->arg[0]) && value == (int)call->arg[2];
    if (!joined)
        unlink_waiter(bucket, thread);
    lock_release(&bucket->lock);
    return joined;
}

/* False if it has been woken after all. */
static bool leave_waiters(struct bucket *bucket) {
    lock_take(&bucket->lock);
    bool waiting = own_thread->futex;
    if (waiting)
        unlink_waiter(bucket, own_thread);
    lock_release(&bucket->lock);
    return waiting;
}

static long wait_in_kernel(const struct call *call, long (*make)(const struct call *)) {
    struct bucket *bucket = bucket_of(call->arg[0]);
    __atomic_add_fetch(&bucket->at_home, 1, __ATOMIC_SEQ_CST);
    long result = make(call);
    __atomic_sub_fetch(&bucket->at_home, 1, __ATOMIC_RELEASE);
    return result;
}

static long wait_on_carrier(const struct call *call, long time) {
    struct bucket *bucket = bucket_of(call->arg[0]);
    bool relative = futex_command(call) == FUTEX_WAIT;
    long deadline = relative ? deadline_after(time) : time;
    int value = 0;
    if (!join_waiters(bucket, call))
        return FETCH(value, call->arg[0]) ? -EAGAIN : -EFAULT;
    COUNT(futex_waits_carried);
    clockid_t clock = call->arg[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    bool in_time = true;
    while (in_time && own_carrier && LOAD(own_thread->futex))
        in_time = block_by_clock(clock, deadline);
    if (!LOAD(own_thread->futex) || !leave_waiters(bucket))
        return 0;
    if (!in_time)
        return -ETIMEDOUT;
    struct call rest = *call;
    struct timespec left = timespec_of(time_until(deadline));
    if (relative && deadline != FOREVER)
        rest.arg[3] = (long)&left;
    return as_interrupted(wait_in_kernel(&rest, fuse_call), !call->arg[3]);
}

static long wait(const struct call *call) {
    long time = own_carrier && bits_of(call) ? timespec_fetch(call->arg[3]) : BAD_TIME;
    if (time != BAD_TIME)
        return wait_on_carrier(call, time);
    carrier_go_home(COUNTER_home_for_wait);
    return wait_in_kernel(call, fuse_call);
}

static int wake_carried(struct bucket *bucket, const struct call *call, int most,
                        void (*wake)(struct thread *)) {
    uint32_t bits = bits_of(call);
    int woken = 0;
    if (!LOAD(bucket->carried))
        return 0;
    lock_take(&bucket->lock);
    bucket->home_first = !bucket->home_first;
    for (struct thread *thread = bucket->first, *next; thread && woken < most; thread = next) {
        next = thread->futex_next;
        if (thread->futex == (const int *)call->arg[0] && (thread->futex_bits & bits)) {
            unlink_waiter(bucket, thread);
            wake(thread);
            woken++;
        }
    }
    lock_release(&bucket->lock);
    return woken;
}

/* It is never abandoned for a signal, as some may have been woken already. */
static int wake_at_home(const struct call *call, int most) {
    struct call rest = *call;
    rest.arg[2] = most;
    long woken = call_now(&rest);
    return (int)LARGER(woken, 0);
}

static long wake(const struct call *call, void (*wake_thread)(struct thread *)) {
    struct bucket *bucket = bucket_of(call->arg[0]);
    int most = LARGER((int)call->arg[2], 1);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    /* Once the program may have calls of other kinds, the count may miss some. */
    bool ask_kernel = LOAD(bucket->at_home) || LOAD(crew_is_refused) || !process_accelerates();
    bool home_first = ask_kernel && LOAD(bucket->home_first);
    int woken = home_first ? wake_at_home(call, most) : 0;
    if (woken < most)
        woken += wake_carried(bucket, call, most - woken, wake_thread);
    else
        STORE(bucket->home_first, false);
    bool home_last = ask_kernel && !home_first && woken < most;
    COUNT_MANY(futex_wakes_saved, !home_first && !home_last);
    return home_last ? woken + wake_at_home(call, most - woken) : woken;
}

static bool is_wake(const struct call *call) {
    return futex_command(call) == FUTEX_WAKE || futex_command(call) == FUTEX_WAKE_BITSET;
}

static bool is_private_wake(const struct call *call) {
    return is_wake(call) && (call->arg[1] & FUTEX_PRIVATE_FLAG) && bits_of(call);
}

/* Threads that only ever block with a mutex held would keep it from a waiter for good. In the
 * kernel a wake sometimes preempts the waker, which has just let go. */
static void wake_fairly(struct thread *thread) {
    if (own_carrier && !own_carrier->favoured &&
        thread->futex_repeats % REPEATS_TO_FAVOUR == REPEATS_TO_FAVOUR - 1)
        own_carrier->favoured = scheduler_unblock(thread) ? thread : NULL;
    else
        scheduler_wake(thread);
}

static long wake_and_give_way(const struct call *call) {
    long woken = wake(call, wake_fairly);
    if (own_carrier && own_carrier->favoured)
        carrier_depart(DEPARTURE_GIVES_WAY);
    return woken;
}

long futex_call(const struct call *call) {
    if (is_private_wake(call))
        return wake_and_give_way(call);
    if (futex_is_private_wait(call))
        return wait(call);
    if (!is_wake(call))
        carrier_go_home(COUNTER_home_for_call);
    int command = futex_command(call);
    if ((call->arg[1] & FUTEX_PRIVATE_FLAG) &&
        (command == FUTEX_REQUEUE || command == FUTEX_CMP_REQUEUE || command == FUTEX_WAKE_OP))
        crew_refuse("the program moves waiters between futexes");
    return fuse_call(call);
}

static void summon(struct thread *thread) {
    thread_summon(thread, COUNTER_home_for_wait);
}

long futex_call_vforked(const struct call *call, long (*make)(const struct call *)) {
    if (is_private_wake(call))
        return wake(call, summon);
    return futex_is_private_wait(call) ? wait_in_kernel(call, make) : make(call);
}
