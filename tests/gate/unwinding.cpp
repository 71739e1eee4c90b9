// Unwinding from a thread that is blocked in a system call.
#include "cases.h"

#include <atomic>
#include <pthread.h>
#include <unistd.h>

namespace {

std::atomic<int> destroyed;

struct Witness {
    ~Witness() {
        ++destroyed;
    }
};

void *block_in_read(void *fd) {
    const Witness witness;
    char byte = 0;
    FAIL("read gave %ld", read(*static_cast<int *>(fd), &byte, 1));
}

} // namespace

CASE(cancellation_runs_destructors) {
    int channel[2];
    MUST(pipe(channel));
    for (int round = 1; round <= 500; round++) {
        pthread_t thread;
        void *result = nullptr;
        CHECK(!pthread_create(&thread, nullptr, block_in_read, channel));
        usleep(round % 100);
        CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
        CHECK(result == PTHREAD_CANCELED);
        CHECK_EQUAL(destroyed.load(), round);
    }
}
