/* Faults for tests, with FERRY_TEST_FAULTS. Real ones take a host that is short of memory. */
#pragma once

#include "base/call.h"
#include "process/process.h"

uint64_t faults_random(void);

/* Shortens a flush's send, perhaps to nothing. */
static inline void faults_inject(struct call *send) {
    if (UNLIKELY(settings.test_faults) && faults_random() % 2)
        send->arg[2] = faults_random() % 3 ? (long)(faults_random() % send->arg[2]) : 0;
}

/* Makes a send of nothing look like a refusal. */
static inline long faults_disguise(long sent) {
    if (sent == 0 && settings.test_faults)
        return faults_random() % 2 ? -EAGAIN : -ENOMEM;
    return sent;
}

static inline int faults_extra_room(void) {
    return settings.test_faults ? 128 * 1024 : 0;
}

/* Odd seeds stand for a host on which a larger send buffer does not help. */
static inline bool faults_deny_buffers(void) {
    return settings.test_faults % 2;
}
