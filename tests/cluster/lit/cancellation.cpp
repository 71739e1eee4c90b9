// A cancelled thread makes no call of its next cluster, runs its destructors, and has counted just
// the calls that it made.
// RUN: %clang --driver-mode=g++ %s %runtime -o %t
// RUN: strace -f -o %t.log %t > %t.out
// RUN: FileCheck %s < %t.log
// CHECK: writev(1,
#include "io.h"

#include <pthread.h>

static long counted;

struct Tally {
    ~Tally() {
        counted = bytes;
    }
    long bytes = 0;
};

static void *pings(void *cancels_itself) {
    Tally tally;
    if (cancels_itself)
        pthread_cancel(pthread_self());
    while (write(1, "ping", 4) == 4)
        tally.bytes += 4;
    return nullptr;
}

// libc may act on a cancellation just after a single write.
static bool ends_with_a_true_count(pthread_t thread) {
    void *result = nullptr;
    pthread_join(thread, &result);
    const long uncounted = lseek(1, 0, SEEK_CUR) - counted;
    return result == PTHREAD_CANCELED && (uncounted == 0 || (counted && uncounted == 4));
}

int main() {
    pthread_t thread;
    pthread_create(&thread, nullptr, pings, &thread);
    if (!ends_with_a_true_count(thread))
        return 1;
    pthread_create(&thread, nullptr, pings, nullptr);
    while (lseek(1, 0, SEEK_CUR) < 100000)
        usleep(100);
    pthread_cancel(thread);
    return ends_with_a_true_count(thread) ? 0 : 2;
}
