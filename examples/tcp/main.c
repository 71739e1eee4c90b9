/* An HTTP server on a user-level TCP stack, which somebody has to poll. Its forms differ only in
 * who does. See docs/examples/tcp.md. */
#include "http.h"
#include "jobs.h"
#include "link.h"
#include "stack.h"

#include <err.h>
#include <ferry/interrupt.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <x86intrin.h>

enum {
    PORT = 80,
    POLL_CYCLES = 20000,
    HOLD_CYCLES = 2500000, /* about a millisecond */
    JOBS_PER_YIELD = 16,
};

/* Waking the client for each reply is dear, so results gather while there is more to compute. */
static bool results_are_due(void) {
    static uint64_t deadline;
    if (jobs_finished() && jobs_unfinished()) {
        uint64_t now = __rdtsc();
        if (!deadline)
            deadline = now + HOLD_CYCLES;
        if (now < deadline)
            return false;
    }
    deadline = 0;
    return jobs_finished();
}

static void poll_network(void *) {
    if (results_are_due())
        http_answer_computed();
    stack_receive();
    link_flush();
}

/* One thread. The network is polled in the middle of computations too. */
static void run_with_interrupts(void) {
    ferry_interrupt_register(POLL_CYCLES, poll_network, NULL);
    for (;;) {
        while (jobs_compute_one()) {
        }
        ferry_interrupt_disable(); /* lwIP must not be entered twice */
        poll_network(NULL);
        ferry_interrupt_enable();
    }
}

/* One thread. Each computation runs to its end, and the network waits for it. */
static void run_in_loop(void) {
    for (;;) {
        poll_network(NULL);
        jobs_compute_one();
    }
}

static void start_helper(void *(*helper)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, helper, NULL))
        errx(1, "cannot start a thread");
}

static void *poll_and_yield(void *) {
    for (;;) {
        poll_network(NULL);
        if (jobs_unfinished())
            sched_yield();
    }
}

/* Two threads that hand a core to each other, a batch at a time. */
static void run_with_yielding_helper(void) {
    start_helper(poll_and_yield);
    for (;;) {
        for (int i = 0; i < JOBS_PER_YIELD && jobs_compute_one(); i++) {
        }
        sched_yield();
    }
}

static int frames_came, jobs_came, jobs_ran_out; /* descriptors to sleep on */

static void *poll_and_sleep(void *) {
    struct pollfd events[] = {{frames_came, POLLIN, 0}, {jobs_ran_out, POLLIN, 0}};
    for (;;) {
        poll_network(NULL);
        if (!jobs_unfinished())
            continue;
        eventfd_write(jobs_came, 1);
        if (poll(events, 2, 1) > 0 && events[1].revents) /* a millisecond, for held results */
            eventfd_read(jobs_ran_out, &(eventfd_t){0});
    }
}

/* Two threads. The helper sleeps during computations, and a frame wakes it. */
static void run_with_sleeping_helper(void) {
    jobs_came = eventfd(0, 0);
    jobs_ran_out = eventfd(0, 0);
    if (jobs_came < 0 || jobs_ran_out < 0)
        err(1, "eventfd");
    start_helper(poll_and_sleep);
    for (;;) {
        eventfd_read(jobs_came, &(eventfd_t){0});
        while (jobs_compute_one()) {
        }
        eventfd_write(jobs_ran_out, 1);
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } forms[] = {{"interrupts", run_with_interrupts},
                 {"loop", run_in_loop},
                 {"yielding", run_with_yielding_helper},
                 {"sleeping", run_with_sleeping_helper}};

    for (size_t i = 0; argc == 4 && i < sizeof forms / sizeof *forms; i++) {
        if (strcmp(argv[1], forms[i].name) != 0)
            continue;
        frames_came = stack_start(argv[2], argv[3]);
        http_listen(PORT);
        printf("listening on %s:%d\n", argv[3], PORT);
        fflush(stdout);
        forms[i].run();
    }
    errx(2, "usage: tcp-server interrupts|loop|yielding|sleeping INTERFACE ADDRESS");
}
