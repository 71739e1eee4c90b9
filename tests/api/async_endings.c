/* Fork, and the end of a thread or a process, with posted calls still out. */
#include "api/posts.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/threads.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRITES 200

SOLO_SCENARIO(async_fork) {
    struct ferry_entry *done = POST(SYS_getpid);
    CHECK_EQUAL(ferry_async_wait(done, PATIENCE_MS), 0);
    struct blocked_call call;
    block_call(&call);
    pid_t child = MUST(fork());
    if (child == 0) {
        CHECK_EQUAL(collect_entry(done), getppid());
        CHECK_EQUAL(collect_entry(call.entry), -ECANCELED);
        CHECK_EQUAL(POST_AND_COLLECT(SYS_getpid), getpid());
        CHECK(count_syscall_threads() > 0);
        exit(0);
    }
    expect_child_end(child, 0);
    CHECK_EQUAL(collect_entry(done), getpid());
    release_call(&call);
    collect_released_call(&call);
}

static atomic_bool forks_are_over;

static void *post_until_forks_are_over(void *unused) {
    while (!forks_are_over)
        post_load(1);
    return unused;
}

SOLO_SCENARIO(async_fork_while_others_post) {
    pthread_t thread = start_thread(post_until_forks_are_over, NULL);
    for (int round = 0; round < 30; round++) {
        pid_t child = MUST(fork());
        if (child == 0)
            exit(POST_AND_COLLECT(SYS_getpid) != getpid());
        expect_child_end(child, 0);
    }
    forks_are_over = true;
    join_thread(thread);
}

static void *leave_writes(void *unused) {
    static char stream[WRITES];
    int file = create_records_file("file", 0);
    fill_records(stream, 0, WRITES);
    for (int i = 0; i < WRITES; i++)
        POST(SYS_write, file, (long)&stream[i], 1);
    return unused;
}

static void *leave_failure(void *unused) {
    POST(SYS_close, -1);
    return unused;
}

static void *leave_blocked_call(void *unused) {
    static struct blocked_call call;
    block_call(&call);
    return unused;
}

enum ending { OF_PROCESS, OF_THREAD };

/* Returns what a child wrote to stderr. */
static struct text end_after(void *(*leave)(void *), enum ending ending) {
    pid_t child = MUST(fork());
    if (child == 0) {
        MUST(dup2(create_records_file("errors", 0), STDERR_FILENO));
        if (ending == OF_THREAD) {
            join_thread(start_thread(leave, NULL));
            _exit(POST_AND_COLLECT(SYS_getpid) != getpid());
        }
        leave(NULL);
        exit(0);
    }
    expect_child_end(child, 0);
    return read_text("errors");
}

static void end_with_writes(struct stage *stage) {
    CHECK_EQUAL(strlen(end_after(leave_writes, stage->variant).bytes), 0);
    expect_records(MUST(open("file", O_RDONLY)), 0, WRITES, false);
}

static void end_with_failure(struct stage *stage) {
    CHECK(strstr(end_after(leave_failure, stage->variant).bytes,
                 "ferry: 1 submitted system call had failed"));
}

static void end_with_blocked_call(struct stage *stage) {
    CHECK(strstr(end_after(leave_blocked_call, stage->variant).bytes,
                 "ferry: 1 submitted system call had not finished"));
}

SCENARIO(async_exit_finishes_calls, end_with_writes, stand_by, .variant = OF_PROCESS)
SCENARIO(async_exit_tells_of_failure, end_with_failure, stand_by, .variant = OF_PROCESS)
SCENARIO(async_exit_tells_of_blocked, end_with_blocked_call, stand_by, .variant = OF_PROCESS)
SCENARIO(async_thread_exit_finishes_calls, end_with_writes, stand_by, .variant = OF_THREAD)
SCENARIO(async_thread_exit_tells_of_failure, end_with_failure, stand_by, .variant = OF_THREAD)
SCENARIO(async_thread_exit_tells_of_blocked, end_with_blocked_call, stand_by, .variant = OF_THREAD)

/* The process ends with its last thread, so the system call threads may not stay for ever. */
static void end_main_thread(struct stage *stage) {
    (void)stage;
    post_load(1);
    pthread_exit(NULL);
}

SCENARIO(async_main_thread_exits, end_main_thread, stand_by, .in_child = true)
