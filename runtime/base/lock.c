#include "base/lock.h"

#include <linux/futex.h>

THREAD_LOCAL int locks_taken;

/* Most holders are done sooner than a sleep and its wake-up would be. */
#define SPINS 64

void lock_wait(struct lock *lock) {
    for (int i = 0; i < SPINS; i++) {
        arch_relax();
        if (LOAD(lock->state) == LOCK_FREE && lock_try(lock))
            return;
    }
    while (__atomic_exchange_n(&lock->state, LOCK_AWAITED, __ATOMIC_ACQUIRE) != LOCK_FREE)
        SYS(futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, NULL);
    locks_taken++;
}

void futex_wake(int *word) {
    SYS(futex, word, FUTEX_WAKE_PRIVATE, 1);
}
