/* Fork, exec, and each way of ending with calls still recorded. */
#include "api/segments.h"
#include "support/board.h"
#include "support/channels.h"
#include "support/clock.h"
#include "support/filter.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/threads.h"
#include "support/watch.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static struct window window;

static void *record(void *unused) {
    ferry_batch_start();
    send_text(window.file, "a");
    send_text(window.file, "b");
    expect_view(&window, "ab", "");
    return unused;
}

SOLO_SCENARIO(segment_fork) {
    window = window_open("file");
    record(NULL);
    pid_t child = MUST(fork());
    if (child == 0) {
        send_text(window.file, "c");
        FLUSH();
        exit(0);
    }
    expect_child_end(child, 0);
    send_text(window.file, "d");
    FLUSH();
    expect_view(&window, "abcd", "abcd");
}

SOLO_SCENARIO(segment_spawn) {
    window = window_open("file");
    record(NULL);
    CHECK_EQUAL(system(FORMAT("printf c >&%d", window.file)), 0);
    send_text(window.file, "d");
    expect_view(&window, "abcd", "abc");
    FLUSH();
    expect_view(&window, "abcd", "abcd");
}

/* The next thread gets its table, but no open segment. */
SOLO_SCENARIO(segment_thread_exit) {
    for (int round = 0; round < 3; round++) {
        window = window_open(FORMAT("file-%d", round));
        join_thread(start_thread(record, NULL));
        expect_view(&window, "ab", "ab");
    }
}

SOLO_SCENARIO(segment_ferry_leaves) {
    window = window_open("file");
    record(NULL);
    install_harmless_filter(THIS_THREAD);
    send_text(window.file, "c");
    FLUSH();
    expect_view(&window, "abc", "abc");
}

static atomic_bool has_recorded;

static void *record_and_compute(void *unused) {
    record(NULL);
    has_recorded = true;
    COMPUTE_UNTIL(false);
    return unused;
}

enum ending { BY_EXIT, BY_BARE_EXIT, BY_EXEC, BY_ABORT, BY_FAULT, BY_KILL, BY_ALARM };

static void end_by(enum ending ending) {
    int *volatile nowhere = (int *)8;
    if (ending == BY_EXIT)
        exit(0);
    else if (ending == BY_BARE_EXIT)
        _exit(0);
    else if (ending == BY_EXEC)
        execl("/bin/true", "true", NULL);
    else if (ending == BY_ABORT)
        abort();
    else if (ending == BY_FAULT)
        *nowhere = 0;
    else if (ending == BY_KILL)
        kill(getpid(), SIGTERM);
    COMPUTE_UNTIL(false);
}

static void end_with_calls_recorded(struct stage *stage) {
    static const int signals[] = {
        [BY_ABORT] = SIGABRT, [BY_FAULT] = SIGSEGV, [BY_KILL] = SIGTERM, [BY_ALARM] = SIGALRM};
    MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    for (int in_other_thread = 0; in_other_thread < 2; in_other_thread++) {
        window = window_open(FORMAT("file-%d", in_other_thread));
        pid_t child = MUST(fork());
        if (child == 0) {
            if (in_other_thread)
                start_thread(record_and_compute, NULL);
            SLEEP_UNTIL(!in_other_thread || has_recorded);
            if (stage->variant == BY_ALARM)
                ualarm(300000, 0);
            if (!in_other_thread)
                record(NULL);
            end_by(stage->variant);
        }
        expect_child_end(child, signals[stage->variant]);
        expect_view(&window, "ab", "ab");
    }
}

SCENARIO(segment_exit, end_with_calls_recorded, stand_by, .variant = BY_EXIT)
SCENARIO(segment_bare_exit, end_with_calls_recorded, stand_by, .variant = BY_BARE_EXIT)
SCENARIO(segment_exec, end_with_calls_recorded, stand_by, .variant = BY_EXEC)
SCENARIO(segment_abort, end_with_calls_recorded, stand_by, .variant = BY_ABORT)
SCENARIO(segment_fault, end_with_calls_recorded, stand_by, .variant = BY_FAULT)
SCENARIO(segment_own_signal, end_with_calls_recorded, stand_by, .variant = BY_KILL)
SCENARIO(segment_fatal_signal, end_with_calls_recorded, stand_by, .variant = BY_ALARM)

SOLO_SCENARIO(segment_exit_tells_of_error) {
    pid_t child = MUST(fork());
    if (child == 0) {
        MUST(dup2(create_records_file("errors", 0), STDERR_FILENO));
        ferry_batch_start();
        expect_recorded_failure(close(99), EBADF);
        exit(0);
    }
    expect_child_end(child, 0);
    CHECK_EQUAL(strstr(read_text("errors").bytes, FORMAT("errno %d\n", EBADF)) != NULL,
                is_under_ferry());
}

SOLO_SCENARIO(segment_failed_exec_keeps_error) {
    ferry_batch_start();
    expect_recorded_failure(close(99), EBADF);
    CHECK_FAILS(execl("absent", "absent", NULL), ENOENT);
    expect_flush_error(EBADF);
}

#define BLOCKS 3
#define BEYOND_PATIENCE_MS 5500 /* of a process that is ending */

static struct channel jammed;

static void *record_blocks_until_jammed(void *unused) {
    char block[PIPE_BUF];
    ferry_batch_start();
    for (long i = 0; i < BLOCKS; i++) {
        fill_records(block, i * PIPE_BUF, PIPE_BUF);
        CHECK_EQUAL(write(jammed.writer, block, PIPE_BUF), PIPE_BUF);
    }
    board->value = 1;
    COMPUTE_UNTIL(board->value == 2);
    return unused;
}

/* Takes the room that a child's recorded writes count on. Returns how many blocks that was. */
static int jam_pipe(void) {
    static const char zeros[PIPE_BUF];
    SLEEP_UNTIL(board->value == 1);
    int count = 0;
    for (; wait_once(BY_POLL, jammed.writer, POLLOUT, 0); count++)
        CHECK_EQUAL(write(jammed.writer, zeros, PIPE_BUF), PIPE_BUF);
    MUST(close(jammed.writer));
    board->value = 2;
    return count;
}

static void skip_blocks(int count) {
    for (char block[PIPE_BUF]; count > 0; count--)
        read_exactly(jammed.reader, block, PIPE_BUF);
}

SOLO_SCENARIO(segment_thread_exit_waits_for_room) {
    jammed = channel_open(TO_PIPE, -1);
    pid_t child = MUST(fork());
    if (child == 0) {
        start_and_join(1, record_blocks_until_jammed);
        exit(0);
    }
    int count = jam_pipe();
    pause_ms(BEYOND_PATIENCE_MS);
    skip_blocks(count);
    expect_records(jammed.reader, 0, BLOCKS * PIPE_BUF, false);
    expect_child_end(child, 0);
}

SOLO_SCENARIO(segment_signal_does_not_wait_for_ever) {
    jammed = channel_open(TO_PIPE, -1);
    pid_t child = MUST(fork());
    if (child == 0) {
        MUST(dup2(create_records_file("errors", 0), STDERR_FILENO));
        record_blocks_until_jammed(NULL);
        COMPUTE_UNTIL(false);
    }
    int count = jam_pipe();
    MUST(kill(child, SIGTERM));
    expect_child_end(child, SIGTERM);
    CHECK(strstr(read_text("errors").bytes, FORMAT("errno %d\n", ETIMEDOUT)));
    skip_blocks(count);
    expect_end(jammed.reader);
}
