/* Ferry leaves a process whose threads are busy. */
#include "cases.h"
#include "support/clock.h"
#include "support/filter.h"
#include "support/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool done;
static atomic_int rounds;

static void *do_nothing(void *unused) {
    return NULL;
}

static void *keep_busy(void *unused) {
    for (; !done; rounds++) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, do_nothing, NULL));
        for (int i = 0; i < 100; i++)
            CHECK_EQUAL(call_beside_padding(), call_after_long_instruction());
        CHECK(!pthread_join(thread, NULL));
    }
    return NULL;
}

static void expect_success_of(pid_t child) {
    int status = -1;
    SLEEP_UNTIL(MUST(waitpid(child, &status, WNOHANG)));
    CHECK_EQUAL(status, 0);
}

/* A child that inherited a lock from the leaving thread would hang in its first call. */
static void *keep_forking(void *unused) {
    for (; !done; rounds++) {
        pid_t child = MUST(fork());
        if (child == 0) {
            MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
            _exit(call_after_long_instruction() != getppid());
        }
        expect_success_of(child);
    }
    return NULL;
}

static void sandbox_during(void *(*work)(void *)) {
    pthread_t threads[3];
    for (int i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start_thread(work, NULL);
    while (rounds < 10)
        sched_yield();
    install_harmless_filter(ALL_THREADS);
    CHECK_EQUAL(call_with_no_room(), getppid());
    done = true;
    for (int i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
}

static void sandbox_repeatedly_during(void *(*work)(void *)) {
    for (int round = 0; round < 30; round++) {
        pid_t child = MUST(fork());
        if (child == 0) {
            sandbox_during(work);
            _exit(0);
        }
        expect_success_of(child);
    }
    sandbox_during(work);
}

CASE(sandbox_with_busy_threads) {
    sandbox_repeatedly_during(keep_busy);
}

CASE(sandbox_with_forking_threads) {
    sandbox_repeatedly_during(keep_forking);
}

static int call_from_foreign_thread(void *unused) {
    return call_after_long_instruction() != call_beside_padding();
}

CASE(thread_without_glibc) {
    static char stack[64 * 1024];
    int status = -1;
    MUST(clone(call_from_foreign_thread, stack + sizeof stack, CLONE_VM | CLONE_SETTLS | SIGCHLD,
               NULL, NULL, NULL));
    MUST(wait(&status));
    CHECK_EQUAL(status, 0);
}
