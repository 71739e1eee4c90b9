/* Servers that start other processes, or are replaced, while they hold output. */
#include "support/board.h"
#include "support/clock.h"
#include "support/sockets.h"
#include "support/warm_up.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum child { FORK, BARE_FORK, RAW_CLONE, VFORK, POSIX_SPAWN, SYSTEM, POPEN };

static void run_copy(enum child kind, const struct stage *stage) {
    pid_t child = 0;
    if (kind == RAW_CLONE)
        child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    else
        child = kind == FORK ? fork() : _Fork();
    if (MUST(child) == 0) {
        MUST(close(stage->connection));
        exit(0);
    }
    expect_child_end(child, 0);
}

/* The child shares the parent's memory, and so Ferry's idea of what each descriptor is. */
static void run_by_vfork(const struct stage *stage) {
    int null = MUST(open("/dev/null", O_WRONLY));
    // NOLINTBEGIN(bugprone-unsafe-functions,clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0) {
        if (dup2(null, stage->connection) >= 0 && close(stage->other) == 0)
            execl("/bin/true", "true", NULL);
        _exit(1);
    }
    // NOLINTEND(bugprone-unsafe-functions,clang-analyzer-unix.Vfork)
    expect_child_end(MUST(child), 0);
}

static void run_by_posix_spawn(const struct stage *stage) {
    posix_spawn_file_actions_t actions;
    CHECK_EQUAL(posix_spawn_file_actions_init(&actions), 0);
    CHECK_EQUAL(posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, stage->connection), 0);
    CHECK_EQUAL(posix_spawn_file_actions_addclose(&actions, stage->other), 0);
    pid_t child = -1;
    char *arguments[] = {"true", NULL};
    CHECK_EQUAL(posix_spawn(&child, "/bin/true", &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    expect_child_end(child, 0);
}

static void run_by_popen(void) {
    FILE *output = popen("echo child", "r");
    CHECK(output);
    expect_text_and_end(fileno(output), "child\n");
    CHECK_EQUAL(pclose(output), 0);
}

static void send_around_child(struct stage *stage) {
    set_cork(stage->other, true);
    send_text(stage->other, "A");
    send_text(stage->connection, "A");
    if (stage->variant == VFORK)
        run_by_vfork(stage);
    else if (stage->variant == POSIX_SPAWN)
        run_by_posix_spawn(stage);
    else if (stage->variant == SYSTEM)
        CHECK_EQUAL(system("exit 0"), 0);
    else if (stage->variant == POPEN)
        run_by_popen();
    else
        run_copy(stage->variant, stage);
    send_text(stage->connection, "B");
    send_text(stage->other, "B");
    MUST(close(stage->connection));
    MUST(close(stage->other));

    checkpoint();
    accept_and_serve(stage, WARM_UP_ROUNDS);
}

static void expect_whole_streams(struct stage *stage) {
    expect_text_and_end(stage->connection, "AB");
    expect_text_and_end(stage->other, "AB");
    connect_and_request(stage, WARM_UP_ROUNDS);
}

SCENARIO(child_by_fork, send_around_child, expect_whole_streams, .variant = FORK)
SCENARIO(child_by_bare_fork, send_around_child, expect_whole_streams, .variant = BARE_FORK)
SCENARIO(child_by_raw_clone, send_around_child, expect_whole_streams, .variant = RAW_CLONE)
SCENARIO(child_by_vfork, send_around_child, expect_whole_streams, .variant = VFORK)
SCENARIO(child_by_posix_spawn, send_around_child, expect_whole_streams, .variant = POSIX_SPAWN)
SCENARIO(child_by_system, send_around_child, expect_whole_streams, .variant = SYSTEM)
SCENARIO(child_by_popen, send_around_child, expect_whole_streams, .variant = POPEN)

static void serve_as_daemon(struct stage *stage) {
    MUST(daemon(0, 1));
    alarm(2 * PATIENCE_MS / 1000); /* it has left the group that the driver would kill */
    accept_and_serve(stage, WARM_UP_ROUNDS);
}

static void request_from_daemon(struct stage *stage) {
    connect_and_request(stage, WARM_UP_ROUNDS);
    expect_end(stage->connection);
}

SCENARIO(daemon, serve_as_daemon, request_from_daemon, .in_child = true)

#define RESTARTS 200
#define ROUNDS_PER_LIFE 3

/* The warm-up's connections stay open, which keeps other programs from being given the port. */
static void restart_after_each_kill(struct stage *stage) {
    MUST(close(stage->listener));
    for (int life = 0; life < RESTARTS; life++) {
        pid_t child = MUST(fork());
        if (child == 0) {
            board->server_pid = getpid();
            open_and_serve(stage, board->port, ROUNDS_PER_LIFE);
            send_text(stage->connection, "may be lost");
            announce();
            pause_ms(PATIENCE_MS);
            FAIL("not killed");
        }
        expect_child_end(child, SIGKILL);
    }
}

static void kill_each_life(struct stage *stage) {
    for (int life = 0; life < RESTARTS; life++) {
        await_and_request(stage, ROUNDS_PER_LIFE);
        await_announcement();
        MUST(kill(board->server_pid, SIGKILL));
    }
}

SCENARIO(bind_after_kill, restart_after_each_kill, kill_each_life)
