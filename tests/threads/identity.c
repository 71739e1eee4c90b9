#include "identity.h"

#include "steps.h"
#include "support/text_files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* Through pointers, because the compiler takes the results for constants. */
static int *(*volatile find_errno)(void) = __errno_location;
static pthread_t (*volatile find_self)(void) = pthread_self;
static _Thread_local volatile pid_t own_id;

void check_identity_across(void (*wait)(void)) {
    int *own_errno = find_errno();
    pthread_t self = find_self();
    pid_t id = gettid();
    CHECK(own_id == 0 || own_id == id);
    own_id = id;
    errno = id;
    wait();
    CHECK(find_errno() == own_errno && find_self() == self);
    CHECK_EQUAL(errno, id);
    CHECK_EQUAL(own_id, id);
    CHECK_EQUAL(gettid(), id);
}

#define CROWD 1000

static pthread_barrier_t barrier;

static void meet(void) {
    pthread_barrier_wait(&barrier);
}

static void block_often(int) {
    for (int round = 0; round < 10; round++)
        check_identity_across(round % 3 ? nap : meet);
}

SOLO_SCENARIO(a_thousand_threads_stay_themselves) {
    CHECK_EQUAL(pthread_barrier_init(&barrier, NULL, CROWD), 0);
    run_threads(CROWD, block_often);
}

static void check_own_files(int index) {
    char name[16];
    char link[64] = "";
    MUST(prctl(PR_SET_NAME, FORMAT("thread %d", index)));
    int proc = MUST(open("/proc", O_PATH));
    /* Often enough for look-ups to be kept, and shared with the other threads. */
    for (int round = 0; round < 30; round++) {
        nap();
        MUST(prctl(PR_GET_NAME, name));
        CHECK_EQUAL(strcmp(name, FORMAT("thread %d", index)), 0);
        CHECK_EQUAL(strcmp(read_text("/proc/thread-self/comm").bytes, FORMAT("%s\n", name)), 0);
        CHECK_EQUAL(strtol(read_text("/proc/thread-self/stat").bytes, NULL, 10), gettid());
        MUST(readlinkat(proc, "thread-self", link, sizeof link - 1));
        CHECK_EQUAL(strcmp(link, FORMAT("%d/task/%d", getpid(), gettid())), 0);
    }
}

SOLO_SCENARIO(thread_self_is_the_threads_own) {
    run_threads(4, check_own_files);
}
