/* glibc's and libstdc++'s ways for one thread to wait for another. */
#include "steps.h"
#include "support/board.h"
#include "unwinding.h"

#include <sched.h>
#include <semaphore.h>

#define THREADS 8
#define ROUNDS 300

struct account {
    pthread_mutex_t mutex;
    volatile long total;
};

static struct account *account;

static void open_account(void (*configure)(pthread_mutexattr_t *)) {
    pthread_mutexattr_t attributes;
    CHECK_EQUAL(pthread_mutexattr_init(&attributes), 0);
    if (configure)
        configure(&attributes);
    account = map_shared("account", sizeof *account);
    CHECK_EQUAL(pthread_mutex_init(&account->mutex, &attributes), 0);
}

/* Giving way inside the lock makes it contended even on one carrier. */
static void add_slowly(volatile long *total) {
    long before = *total;
    if (before % 16)
        MUST(sched_yield());
    else
        pause_us(10);
    *total = before + 1;
}

static void add_under_mutex(int) {
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQUAL(pthread_mutex_lock(&account->mutex), 0);
        add_slowly(&account->total);
        CHECK_EQUAL(pthread_mutex_unlock(&account->mutex), 0);
    }
}

static void check_exclusion(void (*configure)(pthread_mutexattr_t *)) {
    open_account(configure);
    run_threads(THREADS, add_under_mutex);
    CHECK_EQUAL(account->total, THREADS * ROUNDS);
}

SOLO_SCENARIO(mutex_excludes) {
    check_exclusion(NULL);
}

static void inherit_priority(pthread_mutexattr_t *attributes) {
    CHECK_EQUAL(pthread_mutexattr_setprotocol(attributes, PTHREAD_PRIO_INHERIT), 0);
}

SOLO_SCENARIO(priority_inheriting_mutex_excludes) {
    check_exclusion(inherit_priority);
}

static void share(pthread_mutexattr_t *attributes) {
    CHECK_EQUAL(pthread_mutexattr_setpshared(attributes, PTHREAD_PROCESS_SHARED), 0);
}

SOLO_SCENARIO(shared_mutex_excludes_another_process) {
    open_account(share);
    pid_t child = MUST(fork());
    run_threads(THREADS / 2, add_under_mutex);
    if (child == 0)
        _exit(0);
    expect_child_end(child, 0);
    CHECK_EQUAL(account->total, THREADS * ROUNDS);
}

static void share_robustly(pthread_mutexattr_t *attributes) {
    share(attributes);
    CHECK_EQUAL(pthread_mutexattr_setrobust(attributes, PTHREAD_MUTEX_ROBUST), 0);
}

static void *end_with_the_mutex(void *) {
    CHECK_EQUAL(pthread_mutex_lock(&account->mutex), 0);
    account->total++;
    pause_ms(SHORT_MS);
    return NULL;
}

static void inherit_the_mutex(long owners) {
    REST_UNTIL(account->total == owners);
    CHECK_EQUAL(pthread_mutex_lock(&account->mutex), EOWNERDEAD);
    CHECK_EQUAL(pthread_mutex_consistent(&account->mutex), 0);
    CHECK_EQUAL(pthread_mutex_unlock(&account->mutex), 0);
}

THREAD_SCENARIO(robust_mutex_reports_a_dead_owner) {
    open_account(share_robustly);
    pthread_t owner = start_thread(end_with_the_mutex, NULL);
    inherit_the_mutex(1);
    join_thread(owner);

    pid_t child = MUST(fork());
    if (child == 0) {
        end_with_the_mutex(NULL);
        _exit(0);
    }
    inherit_the_mutex(2);
    expect_child_end(child, 0);
}

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static volatile long written;

static void read_or_write(int index) {
    for (int round = 0; round < ROUNDS; round++) {
        if (index % 2) {
            CHECK_EQUAL(pthread_rwlock_wrlock(&rwlock), 0);
            add_slowly(&written);
        } else {
            CHECK_EQUAL(pthread_rwlock_rdlock(&rwlock), 0);
            long seen = written;
            MUST(sched_yield());
            CHECK_EQUAL(written, seen);
        }
        CHECK_EQUAL(pthread_rwlock_unlock(&rwlock), 0);
    }
}

SOLO_SCENARIO(rwlock_excludes) {
    run_threads(THREADS, read_or_write);
    CHECK_EQUAL(written, THREADS / 2 * ROUNDS);
}

static pthread_barrier_t barrier;
static atomic_int arrivals;

static void meet(int) {
    for (int round = 1; round <= ROUNDS; round++) {
        arrivals++;
        pthread_barrier_wait(&barrier);
        CHECK_BETWEEN(arrivals, round * THREADS, ((round + 1) * THREADS) - 1);
    }
}

SOLO_SCENARIO(barrier_holds_everyone) {
    CHECK_EQUAL(pthread_barrier_init(&barrier, NULL, THREADS), 0);
    run_threads(THREADS, meet);
}

#define ITEMS 2000

static pthread_cond_t changed[2] = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

/* The account is a queue with one place, so each lost wake-up is a hang. */
static void produce_or_consume(int index) {
    int side = index % 2;
    for (int item = 0; item < ITEMS; item++) {
        CHECK_EQUAL(pthread_mutex_lock(&account->mutex), 0);
        while (account->total % 2 != side)
            CHECK_EQUAL(pthread_cond_wait(&changed[side], &account->mutex), 0);
        account->total++;
        CHECK_EQUAL((item % 8 ? pthread_cond_signal : pthread_cond_broadcast)(&changed[!side]), 0);
        CHECK_EQUAL(pthread_mutex_unlock(&account->mutex), 0);
    }
}

SOLO_SCENARIO(condition_loses_no_wake_up) {
    open_account(NULL);
    run_threads(THREADS, produce_or_consume);
    CHECK_EQUAL(account->total, THREADS * ITEMS);
}

static sem_t turns[2];

static void take_turns(int side) {
    for (int round = 0; round < ITEMS; round++) {
        MUST(sem_wait(&turns[side]));
        CHECK_EQUAL(written++, (2 * round) + side);
        MUST(sem_post(&turns[!side]));
    }
}

SOLO_SCENARIO(semaphores_pass_a_turn) {
    MUST(sem_init(&turns[0], false, 1));
    MUST(sem_init(&turns[1], false, 0));
    run_threads(2, take_turns);
}

THREAD_SCENARIO(future_gets_its_value) {
    CHECK_EQUAL(pass_through_future(await_quiet, 42), 42);
}

#define SPINS 10

/* The call puts the thread back on a carrier, where the other one may be waiting behind it. */
static void spin_for_turns(int side) {
    for (int round = 0; round < SPINS; round++) {
        nap();
        COMPUTE_UNTIL(arrivals % 2 == side);
        pause_ms(1);
        arrivals++;
    }
}

SOLO_SCENARIO(spin_loop_finishes) {
    run_threads(2, spin_for_turns);
    CHECK_EQUAL(arrivals, 2 * SPINS);
}

static void yield_for_turns(int index) {
    for (int round = 0; round < SPINS; round++) {
        REPEAT_UNTIL(arrivals % THREADS == index, sched_yield());
        nap();
        arrivals++;
    }
}

SOLO_SCENARIO(yield_loop_finishes) {
    run_threads(THREADS, yield_for_turns);
    CHECK_EQUAL(arrivals, THREADS * SPINS);
}

static void throw_own_index(int index) {
    for (int round = 0; round < 30; round++)
        CHECK_EQUAL(throw_across_waits(nap, index), index);
}

SOLO_SCENARIO(exceptions_stay_with_their_threads) {
    run_threads(THREADS, throw_own_index);
}
