/* What gate/threads.c does for fuse and segments as threads and processes start and end. Here libc
 * makes the call itself, so that the sanitizer hears of it. */
#include "gate.h"

#include "fuse/fuse.h"
#include "process/log.h"
#include "process/process.h"
#include "segments/segments.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* The runtime reads this in place of glibc's, which would count Ferry's own threads here. */
char program_is_single_threaded = true;

static pthread_key_t ending;
static THREAD_LOCAL bool has_begun;
static int threads;

static long prepare_for(const struct call *call) {
    switch (call->number) {
    case SYS_fork:
        fuse_quiesce(QUIESCE_FORK);
        break;
    case SYS_clone:
        fuse_thread_begins();
        break;
    case SYS_exit:
        fuse_thread_end();
        if (__atomic_sub_fetch(&threads, 1, __ATOMIC_RELAXED) == 0) {
            fuse_quiesce(QUIESCE_END);
            fuse_resume(QUIESCE_END);
        }
        counters_release();
        break;
    default:
        fuse_quiesce(QUIESCE_END);
        counters_release_all();
    }
    return 0;
}

static void end_thread(void *unused) {
    (void)unused;
    stand_in_dispatch(CALL(exit), prepare_for);
    is_in_ferry = true;
}

/* After the destructors of the program and its other libraries. */
__attribute__((destructor)) static void end_process(void) {
    stand_in_dispatch(CALL(exit_group), prepare_for);
    is_in_ferry = true;
}

EXPORTED void _exit(int status) {
    end_process();
    for (;;)
        SYS(exit_group, status);
}

static void before_fork(void) {
    stand_in_dispatch(CALL(fork), prepare_for);
}

static void after_fork_in_parent(void) {
    fuse_resume(QUIESCE_FORK);
}

static void after_fork_in_child(void) {
    threads = 1;
    process_forked();
    log_forked();
    fuse_forked();
    segments_forked();
}

void lifetime_begin(void) {
    if (has_begun)
        return;
    has_begun = true;
    if (program_is_single_threaded) {
        pthread_key_create(&ending, end_thread);
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
    pthread_setspecific(ending, &ending);
    __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    counters_claim();
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
                            void *(*start_routine)(void *), void *arg) {
    if (!is_in_ferry) {
        stand_in_dispatch(CALL(clone, CLONE_THREAD), prepare_for);
        if (program_is_single_threaded)
            program_is_single_threaded = false;
    }
    return LIBC(pthread_create)(thread, attr, start_routine, arg);
}

static long change_identity(const struct call *call) {
    fuse_quiesce(QUIESCE_IDENTITY);
    int result = LIBC(setuid)((uid_t)call->arg[0]);
    fuse_resume(QUIESCE_IDENTITY);
    return result;
}

EXPORTED int setuid(uid_t uid) {
    return (int)stand_in_dispatch(CALL(setuid, uid), change_identity);
}
