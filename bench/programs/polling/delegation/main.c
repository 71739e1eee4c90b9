/*
 * delegation WAY STRUCTURE SECONDS CORE OTHER-CORE LOAD
 *
 * An owner has the first core. LOAD is one of:
 *   full ROUNDS        a thread on each core that has no dedicated owner works and operates in turn
 *   paced RATE JOB     the other core makes so many operations a second, and the first runs a job
 */
#include "bench/programs/clock.h"
#include "bench/programs/load/latency.h"
#include "bench/programs/polling/jobs.h"
#include "bench/programs/polling/setup.h"
#include "examples/work.h"
#include "structures.h"

#include <immintrin.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static enum { MUTEX, SPIN, DEDICATED, HOSTED, OWNERLESS } way;
static const char *const way_names[] = {"mutex", "spin", "dedicated", "hosted", "ownerless", NULL};

static ferry_delegate_function operation;
static struct ferry_delegate *delegate;
static long end_ns;
static double amount; /* rounds, or a rate */
static int other_core;

static struct {
    _Alignas(128) pthread_mutex_t mutex;
    _Alignas(128) pthread_spinlock_t spin;
    _Alignas(128) atomic_long operations;
    struct latencies latencies;
} shared = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void check(int error) {
    if (error)
        errx(1, "%s", strerror(-error));
}

static long operate(uint64_t word) {
    long result = 0;
    if (way == MUTEX) {
        pthread_mutex_lock(&shared.mutex);
        result = operation(NULL, &word);
        pthread_mutex_unlock(&shared.mutex);
    } else if (way == SPIN) {
        pthread_spin_lock(&shared.spin);
        result = operation(NULL, &word);
        pthread_spin_unlock(&shared.spin);
    } else {
        check(ferry_delegate_call(delegate, operation, &word, sizeof word, &result));
    }
    return result;
}

static void work_and_operate(void) {
    long rounds = (long)amount;
    long per_look = 1 + 100000 / (rounds + 100); /* at the clock */
    long count = 0;
    for (uint64_t word = (uintptr_t)&count; now_ns() < end_ns; count += per_look)
        for (long i = 0; i < per_look; i++)
            word = work(word * 0x9e3779b97f4a7c15 + operate(word), rounds);
    shared.operations += count;
}

static void operate_at_pace(void) {
    for (long due = now_ns(); amount > 0 && due < end_ns; due += next_gap_ns(amount)) {
        while (now_ns() < due)
            _mm_pause();
        uint64_t word = (uint64_t)mrand48() << 32;
        long start = now_ns();
        operate(word);
        latencies_add(&shared.latencies, now_ns() - start);
        shared.operations++;
    }
}

static void *run_other(void *is_paced) {
    pin_thread(other_core);
    (*(int *)is_paced ? operate_at_pace : work_and_operate)();
    return NULL;
}

int main(int argc, char **argv) {
    int is_paced = argc > 6 ? choice_of(argv[6], (const char *[]){"full", "paced", NULL}) : 0;
    if (argc != 8 + is_paced)
        errx(2, "see the head of the source for its arguments");
    way = choice_of(argv[1], way_names);
    operation = structure_operations[choice_of(argv[2], structure_names)];
    int core = (int)strtol(argv[4], NULL, 10);
    other_core = (int)strtol(argv[5], NULL, 10);
    amount = strtod(argv[7], NULL);
    pin_thread(core);
    pthread_spin_init(&shared.spin, PTHREAD_PROCESS_PRIVATE);
    check(ferry_delegate_create(&delegate, NULL));
    if (way == DEDICATED || way == HOSTED)
        check(way == HOSTED ? ferry_delegate_host(delegate, 0)
                            : ferry_delegate_dedicate(delegate, core));

    long start = now_ns();
    end_ns = start + (long)(strtod(argv[3], NULL) * 1e9);
    pthread_t other;
    check(-pthread_create(&other, NULL, run_other, &is_paced));
    double job_speed = 0;
    if (way != DEDICATED && is_paced)
        job_speed =
            (choice_of(argv[8], (const char *[]){"loop", "tree", NULL}) ? run_tree_job
                                                                        : run_loop_job)(end_ns);
    else if (way != DEDICATED)
        work_and_operate();
    pthread_join(other, NULL);
    double seconds = (double)(now_ns() - start) / 1e9;
    check(ferry_delegate_destroy(delegate));
    if (structures_count_operations() != shared.operations)
        errx(1, "operations were lost or made twice");
    printf("{\"rate\": %f, \"job\": %f, \"p50\": %ld, \"p99\": %ld}\n",
           (double)shared.operations / seconds, job_speed,
           latencies_quantile(&shared.latencies, 0.5), latencies_quantile(&shared.latencies, 0.99));
    return 0;
}
