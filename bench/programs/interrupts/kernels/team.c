#include "team.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>

static int size;
static pthread_barrier_t barrier;

int team_size(void) {
    return size;
}

struct range team_share(int thread, size_t count) {
    return (struct range){count * thread / size, count * (thread + 1) / size};
}

bool team_wait(void) {
    return pthread_barrier_wait(&barrier) != 0;
}

static void *work(void *thread) {
    kernel_work(*(int *)thread);
    return NULL;
}

int main(int argc, char **argv) {
    size = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (size < 1 || size > MOST_THREADS)
        errx(2, "give a number of threads, from 1 to %d", MOST_THREADS);
    pthread_barrier_init(&barrier, NULL, size);
    kernel_prepare();
    pthread_t threads[MOST_THREADS];
    int numbers[MOST_THREADS];
    for (int i = 1; i < size; i++) {
        numbers[i] = i;
        if (pthread_create(&threads[i], NULL, work, &numbers[i]))
            errx(1, "cannot start a thread");
    }
    /* If this thread only waited, a timer would still wake it, and seem to cost more. */
    kernel_work(0);
    for (int i = 1; i < size; i++)
        pthread_join(threads[i], NULL);
    if (!kernel_verify())
        errx(1, "the result is wrong");
    return 0;
}
