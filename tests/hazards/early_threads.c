/* A library whose constructor starts threads that all make their first calls together. */
#include "support/check.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#define THREADS 32
#define ROUNDS 20

static pthread_t threads[THREADS];
static pthread_barrier_t start;

static void *make_calls(void *unused) {
    pthread_barrier_wait(&start);
    for (int round = 0; round < ROUNDS; round++) {
        int null = MUST(open("/dev/null", O_WRONLY));
        CHECK_EQUAL(write(null, "early", 5), 5);
        MUST(close(null));
    }
    return unused;
}

/* They are still running while later constructors and main do. */
__attribute__((constructor)) static void start_threads(void) {
    CHECK_EQUAL(pthread_barrier_init(&start, NULL, THREADS), 0);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, make_calls, NULL), 0);
}

__attribute__((destructor)) static void join_threads(void) {
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}
