#include "fuse/sockets/faults.h"

/* SplitMix64. */
uint64_t faults_random(void) {
    static uint64_t state;
    uint64_t value = settings.test_faults +
                     __atomic_add_fetch(&state, UINT64_C(0x9e3779b97f4a7c15), __ATOMIC_RELAXED);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}
