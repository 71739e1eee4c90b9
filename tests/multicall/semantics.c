/* What the header promises. */
#include "lists.h"
#include "support/threads.h"

#include <sys/wait.h>

CASE(failure_harms_no_other_call) {
    int fd = new_file(0, 0);
    ADD(getpid);
    ADD(write, -1, data, 5);
    ADD(write, fd, BAD_POINTER, 5);
    add_call(100000, 0, 0, 0, 0);
    ADD(write, fd, data, 5);
    CHECK_EQUAL(run_list(0), 1);
    EXPECT_RESULTS(getpid(), -EBADF, -EFAULT, -ENOSYS, 5);
    CHECK_EQUAL(calls[1].total, 0);
    CHECK_EQUAL(calls[4].total, 5);
}

CASE(stop_on_error) {
    ADD(close, -1);
    ADD(close, -1)->flags = FERRY_STOP_ON_ERROR;
    ADD(getpid);
    CHECK_EQUAL(run_list(0), 0);
    EXPECT_RESULTS(-EBADF, -EBADF, -ECANCELED);
    call_count = 3;
    CHECK_EQUAL(run_list(FERRY_STOP_ON_ERROR), 0);
    EXPECT_RESULTS(-EBADF, -ECANCELED, -ECANCELED);
}

CASE(stop_on_zero_and_short) {
    char buffer[8];
    int fd = new_file(5, 0);
    ADD(read, fd, buffer, 8)->flags = FERRY_STOP_ON_ZERO | FERRY_STOP_ON_SHORT;
    ADD(getpid);
    CHECK_EQUAL(run_list(0), 0);
    EXPECT_RESULTS(5, -ECANCELED);
    call_count = 2;
    CHECK_EQUAL(run_list(0), 2);
    EXPECT_RESULTS(0, -ECANCELED);
}

CASE(result_as_argument) {
    ADD(openat, AT_FDCWD, "name", O_WRONLY | O_CREAT | O_EXCL, 0600);
    add_writes(0, 3, 10);
    ADD(close, 0);
    for (int i = 1; i < call_count; i++)
        calls[i].flags = FERRY_FROM_RESULT(0);
    ADD(getpid);
    CHECK_EQUAL(run_list(0), 6);
    expect_file(MUST(open("name", O_RDONLY)), 30);
    call_count = 6;
    CHECK_EQUAL(run_list(0), 0);
    EXPECT_RESULTS(-EEXIST, -ECANCELED, -ECANCELED, -ECANCELED, -ECANCELED, getpid());
}

CASE(loop_ends_at_failure) {
    int ends[2];
    char buffer[4];
    MUST(pipe2(ends, O_NONBLOCK));
    MUST(write(ends[1], data, 10));
    ADD(read, ends[0], buffer, 4);
    ADD(getpid);
    CHECK_EQUAL(run_list(FERRY_LOOP), 0);
    EXPECT_RESULTS(-EAGAIN, getpid());
    CHECK_EQUAL(calls[0].total, 10);
    CHECK_EQUAL(calls[1].total, 3 * getpid());
}

CASE(api_refuses_malformed_lists) {
    int fd = new_file(0, 0);
    add_writes(fd, 2, 1);
    const long references[] = {1, 2, -1};
    for (int i = 0; i < COUNT_OF(references); i++) {
        calls[1].flags = FERRY_FROM_RESULT(5);
        calls[1].args[5] = references[i];
        CHECK_EQUAL(ferry_multicall(calls, 2, 0), -EINVAL);
    }
    const unsigned unknown[] = {0x10, FERRY_FROM_RESULT(6), FERRY_LOOP};
    for (int i = 0; i < COUNT_OF(unknown); i++) {
        calls[1].flags = unknown[i];
        CHECK_EQUAL(ferry_multicall(calls, 2, 0), -EINVAL);
    }
    CHECK_EQUAL(ferry_multicall(calls, 1, FERRY_STOP_ON_ZERO), -EINVAL);
    CHECK_EQUAL(ferry_multicall(calls, 0, FERRY_LOOP), -EINVAL);
    CHECK_EQUAL(ferry_multicall(NULL, 1, 0), -EFAULT);
    CHECK_EQUAL(ferry_multicall(NULL, 0, 0), 0);
    expect_file(fd, 0);
}

CASE(api_refuses_calls_that_leave_their_frame) {
    ADD(clone, SIGCHLD);
    ADD(clone3);
    ADD(vfork);
    ADD(rt_sigreturn);
    add_call(SYS_vfork | 1L << 32, 0, 0, 0, 0);
    CHECK_EQUAL(run_list(0), 0);
    EXPECT_RESULTS(-EPERM, -EPERM, -EPERM, -EPERM, -EPERM);
}

CASE(api_leaves_errno_alone) {
    add_writes(-1, 4, 1);
    errno = EDOM;
    CHECK_EQUAL(ferry_multicall(calls, 4, 0), 0);
    CHECK_EQUAL(errno, EDOM);
}

static int shared_file;
static _Atomic long lists_run;

static void append_list(void) {
    struct ferry_call list[4];
    for (int i = 0; i < 4; i++)
        list[i] = (struct ferry_call){.number = SYS_write, .args = {shared_file, (long)data, 3}};
    CHECK_EQUAL(ferry_multicall(list, 4, 0), 4);
    lists_run++;
}

static void append_in_handler(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info, (void)context;
    /* On a slow host the storm would leave time for nothing else. */
    if (lists_run < MANY)
        append_list();
}

static void *append_lists(void *unused) {
    for (int i = 0; i < MANY; i++)
        append_list();
    return unused;
}

CASE(api_works_in_threads_handlers_and_children) {
    shared_file = new_file(0, O_APPEND);
    handle(SIGUSR1, append_in_handler, SA_RESTART);
    pthread_t thread = start_thread(append_lists, NULL);
    pid_t child = MUST(fork());
    if (!child) {
        append_lists(NULL);
        _exit(0);
    }
    start_storm(SIGUSR1);
    append_lists(NULL);
    join_thread(thread);
    stop_storm();
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK_EQUAL(lseek(shared_file, 0, SEEK_END), (lists_run + MANY) * 12);
}
