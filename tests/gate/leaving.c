/* Ferry leaves a process whose threads are busy. */
#include "cases.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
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

static void allow_everything(void) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    MUST(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                 &(struct sock_fprog){1, &allow}));
}

static void sandbox_while_busy(void) {
    pthread_t threads[3];
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK(!pthread_create(&threads[i], NULL, keep_busy, NULL));
    while (rounds < 10)
        sched_yield();
    allow_everything();
    CHECK_EQUAL(call_with_no_room(), getppid());
    done = true;
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK(!pthread_join(threads[i], NULL));
}

CASE(sandbox_with_busy_threads) {
    for (int round = 0; round < 30; round++) {
        int status = -1;
        if (MUST(fork()) == 0) {
            sandbox_while_busy();
            _exit(0);
        }
        MUST(wait(&status));
        CHECK_EQUAL(status, 0);
    }
    sandbox_while_busy();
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
