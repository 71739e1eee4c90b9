/* Where and how a thread is scheduled. */
#include "steps.h"

#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/rseq.h>
#include <sys/syscall.h>

#define MOST_CPUS 4
#define NICEST 19

static cpu_set_t allowed;

static void for_each_cpu(void (*visit)(int cpu)) {
    for (int cpu = 0, visited = 0; cpu < CPU_SETSIZE && visited < MOST_CPUS; cpu++) {
        if (CPU_ISSET(cpu, &allowed)) {
            visit(cpu);
            visited++;
        }
    }
}

static void pin(pthread_t thread, int cpu) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    CHECK_EQUAL(pthread_setaffinity_np(thread, sizeof one, &one), 0);
}

static void expect_to_stay_on(int cpu) {
    for (int round = 0; round < 10; round++) {
        nap();
        unsigned asked = -1;
        MUST(getcpu(&asked, NULL));
        CHECK_EQUAL(asked, cpu);
        CHECK_EQUAL(sched_getcpu(), cpu); /* which reads the rseq area */
        cpu_set_t now;
        MUST(sched_getaffinity(0, sizeof now, &now));
        CHECK(CPU_COUNT(&now) == 1 && CPU_ISSET(cpu, &now));
    }
}

static void roam_and_settle(int cpu) {
    MUST(sched_setaffinity(0, sizeof allowed, &allowed));
    nap();
    int now = MUST(sched_getcpu());
    CHECK(CPU_ISSET(now, &allowed));
    pin(pthread_self(), cpu);
    expect_to_stay_on(cpu);
}

static void settle_on_each_cpu(int) {
    for_each_cpu(roam_and_settle);
}

SOLO_SCENARIO(own_affinity_is_obeyed) {
    MUST(sched_getaffinity(0, sizeof allowed, &allowed));
    run_threads(4, settle_on_each_cpu);
}

static atomic_int pinned_to;

static void *stay_where_put(void *) {
    SLEEP_UNTIL(pinned_to >= 0);
    expect_to_stay_on(pinned_to);
    return NULL;
}

static void pin_another_thread(int cpu) {
    pinned_to = -1;
    pthread_t thread = start_thread(stay_where_put, NULL);
    pause_ms(2);
    pin(thread, cpu);
    pinned_to = cpu;
    join_thread(thread);
}

THREAD_SCENARIO(affinity_set_by_another_thread_is_obeyed) {
    MUST(sched_getaffinity(0, sizeof allowed, &allowed));
    for_each_cpu(pin_another_thread);
}

static void be_nice_or_not(int index) {
    int usual = getpriority(PRIO_PROCESS, 0);
    int own = MIN(usual + index, NICEST);
    nap();
    MUST(setpriority(PRIO_PROCESS, 0, own));
    for (int round = 0; round < 10; round++) {
        nap();
        CHECK_EQUAL(getpriority(PRIO_PROCESS, 0), own);
    }
}

SOLO_SCENARIO(priority_is_the_threads_own) {
    run_threads(3, be_nice_or_not);
}

/* The kernel refuses a second registration with EBUSY, and takes a first. */
static void check_rseq(int) {
    if (__rseq_size == 0)
        return;
    struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
    for (int round = 0; round < 10; round++) {
        nap();
        CHECK_FAILS(syscall(SYS_rseq, area, sizeof *area, 0, RSEQ_SIG), EBUSY);
    }
}

SOLO_SCENARIO(rseq_is_registered_at_home) {
    run_threads(4, check_rseq);
}
