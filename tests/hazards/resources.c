/* Ferry beside the program's use of memory and CPU. */
#include "support/board.h"
#include "support/clock.h"
#include "support/sockets.h"
#include "support/warm_up.h"
#include "support/watch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static void serve_more(struct stage *stage) {
    serve_rounds(stage, WARM_UP_ROUNDS);
}

static void request_more(struct stage *stage) {
    request_rounds(stage, WARM_UP_ROUNDS);
}

SCENARIO(plain_service, serve_more, request_more)

#define ALLOCATING_THREADS 3

static atomic_bool served;

/* Blocks this large make an allocator call the kernel, with its own locks held. */
static void allocate_and_free(void) {
    for (size_t size = 64; size <= (size_t)64 << 20; size *= 4) {
        volatile char *block = malloc(size);
        CHECK(block);
        block[size - 1] = 1;
        free((void *)block);
    }
}

static void *allocate_until_served(void *unused) {
    while (!served) {
        allocate_and_free();
        pause_us(100);
    }
    return unused;
}

static void serve_while_allocating(struct stage *stage) {
    pthread_t threads[ALLOCATING_THREADS];
    for (int i = 0; i < ALLOCATING_THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, allocate_until_served, NULL), 0);
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        serve_rounds(stage, 1);
        allocate_and_free();
    }
    pid_t child = MUST(fork());
    if (child == 0) {
        allocate_and_free();
        _exit(0);
    }
    expect_child_end(child, 0);
    served = true;
    for (int i = 0; i < ALLOCATING_THREADS; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}

SCENARIO(service_while_allocating, serve_while_allocating, request_more)

#define WIND_DOWN_MS 500
#define IDLE_MS 5000
#define IDLE_CPU_LIMIT_MS 25
#define IDLE_WAKE_UP_LIMIT 40 /* a thread that ticked every 100 ms would exceed it */

static long wake_ups(void) {
    struct rusage usage;
    MUST(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_nvcsw;
}

static void idle_with_open_connections(struct stage *stage) {
    struct watch readable = watch_open(BY_EPOLL, stage->connection, POLLIN);
    serve_more(stage);
    CHECK_EQUAL(watch_wait(&readable, WIND_DOWN_MS), 0);
    announce();
    clock_t cpu_before = clock();
    long wake_ups_before = wake_ups();
    CHECK_EQUAL(watch_wait(&readable, IDLE_MS), 0);
    CHECK_BETWEEN((clock() - cpu_before) * 1000 / CLOCKS_PER_SEC, 0, IDLE_CPU_LIMIT_MS);
    CHECK_BETWEEN(wake_ups() - wake_ups_before, 0, IDLE_WAKE_UP_LIMIT);
    announce();
    serve_more(stage);
}

static bool nothing_waits_for_io(void) {
    FILE *statistics = fopen("/proc/stat", "r");
    CHECK(statistics);
    bool found = false;
    for (char line[256]; !found && fgets(line, sizeof line, statistics);)
        found = strcmp(line, "procs_blocked 0\n") == 0;
    fclose(statistics);
    return found;
}

/* Only the whole machine's iowait can be read. A server that counted as such would do so always. */
static void look_for_iowait(struct stage *stage) {
    request_more(stage);
    await_announcement();
    pause_ms(WIND_DOWN_MS);
    while (!nothing_waits_for_io()) {
        CHECK(!take_announcement());
        pause_ms(1);
    }
    request_more(stage);
}

SCENARIO(idle, idle_with_open_connections, look_for_iowait)
