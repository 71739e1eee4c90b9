/* A futex lock. All zeroes is unlocked. */
#pragma once

#include "base/sys.h"

enum { LOCK_FREE, LOCK_TAKEN, LOCK_AWAITED };

struct lock {
    int state;
};

/* A thread that crashes with a lock taken must not flush. */
extern THREAD_LOCAL int locks_taken;

void lock_wait(struct lock *lock);
/* Gives up on a holder that seems stuck. */
bool lock_take_soon(struct lock *lock);

void futex_wake(int *word);

static inline bool lock_try(struct lock *lock) {
    int expected = LOCK_FREE;
    bool taken = __atomic_compare_exchange_n(&lock->state, &expected, LOCK_TAKEN, false,
                                             __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
    locks_taken += taken;
    return taken;
}

static inline void lock_take(struct lock *lock) {
    if (UNLIKELY(!lock_try(lock)))
        lock_wait(lock);
}

static inline void lock_release(struct lock *lock) {
    locks_taken--;
    if (UNLIKELY(__atomic_exchange_n(&lock->state, LOCK_FREE, __ATOMIC_RELEASE) == LOCK_AWAITED))
        futex_wake(&lock->state);
}
