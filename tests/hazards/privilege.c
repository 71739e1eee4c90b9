/* What a server gives up after its warm-up, Ferry gives up too. */
#include "hazards/filter.h"
#include "support/check.h"
#include "support/records.h"
#include "support/sockets.h"
#include "support/warm_up.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534
#define SECRET_SIZE 100

static void expect_no_task_with_other_uid(void) {
    char expected[64];
    snprintf(expected, sizeof expected, "Uid:\t%d\t%d\t%d\t%d\n", NOBODY, NOBODY, NOBODY, NOBODY);
    glob_t tasks;
    CHECK_EQUAL(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char status[4096] = "";
        int file = open(tasks.gl_pathv[i], O_RDONLY);
        if (file < 0) /* it has just ended */
            continue;
        if (read(file, status, sizeof status - 1) > 0 && !strstr(status, expected))
            FAIL("a task keeps its privilege:\n%s", status);
        MUST(close(file));
    }
    globfree(&tasks);
}

/* glibc's setuid tells every thread that it knows of. The bare call changes only the caller. */
static void drop_root_while_serving(struct stage *stage) {
    bool bare_call = stage->variant;
    MUST(close(create_records_file("secret", SECRET_SIZE)));
    int secret = MUST(open("secret", O_RDONLY));
    send_text(stage->connection, "head");
    CHECK_EQUAL(sendfile(stage->connection, secret, NULL, SECRET_SIZE), SECRET_SIZE);
    MUST(close(secret));

    MUST(bare_call ? syscall(SYS_setuid, NOBODY) : setuid(NOBODY));
    expect_no_task_with_other_uid();
    CHECK_FAILS(open("secret", O_RDONLY), EACCES);
    checkpoint();
    serve_rounds(stage, WARM_UP_ROUNDS);
    expect_no_task_with_other_uid();
}

static void request_across_setuid(struct stage *stage) {
    expect_text(stage->connection, "head");
    expect_records(stage->connection, 0, SECRET_SIZE, false);
    request_rounds(stage, WARM_UP_ROUNDS);
}

SCENARIO(setuid, drop_root_while_serving, request_across_setuid)
SCENARIO(bare_setuid, drop_root_while_serving, request_across_setuid, .variant = true)

static void serve_in_sandbox(struct stage *stage) {
    static const int allowed[] = {SYS_read, SYS_write, SYS_poll, SYS_exit, SYS_exit_group};
    send_text(stage->connection, "before");
    install_filter(stage->variant, allowed, COUNT_OF(allowed), SECCOMP_RET_ALLOW,
                   SECCOMP_RET_KILL_PROCESS);
    serve_rounds(stage, WARM_UP_ROUNDS);
    send_text(stage->connection, "after");
    _exit(0);
}

static void request_across_sandbox(struct stage *stage) {
    expect_text(stage->connection, "before");
    request_rounds(stage, WARM_UP_ROUNDS);
    expect_text_and_end(stage->connection, "after");
}

SCENARIO(sandbox_this_thread, serve_in_sandbox, request_across_sandbox, .variant = THIS_THREAD,
         .in_child = true)
SCENARIO(sandbox_all_threads, serve_in_sandbox, request_across_sandbox, .variant = ALL_THREADS,
         .in_child = true)
