#include "base/lock.h"

#include <linux/futex.h>
#include <time.h>

THREAD_LOCAL int locks_taken;

/* Most holders are done sooner than a sleep and its wake-up would be. */
#define SPINS 64

/* `patience` is for each sleep, or NULL. */
static bool wait_for(struct lock *lock, const struct timespec *patience) {
    for (int i = 0; i < SPINS; i++) {
        arch_relax();
        if (LOAD(lock->state) == LOCK_FREE && lock_try(lock))
            return true;
    }
    while (__atomic_exchange_n(&lock->state, LOCK_AWAITED, __ATOMIC_ACQUIRE) != LOCK_FREE)
        if (SYS(futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, patience) == -ETIMEDOUT)
            return false;
    locks_taken++;
    return true;
}

void lock_wait(struct lock *lock) {
    wait_for(lock, NULL);
}

bool lock_take_soon(struct lock *lock) {
    static const struct timespec patience = {0, 10 * MILLISECOND};
    return lock_try(lock) || wait_for(lock, &patience);
}

void futex_wake(int *word) {
    SYS(futex, word, FUTEX_WAKE_PRIVATE, 1);
}
