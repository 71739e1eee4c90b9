/* fork, vfork, posix_spawn and exec, from threads that are borrowed. */
#include "children.h"

#include "pairs.h"
#include "steps.h"

#include <spawn.h>
#include <sys/socket.h>

static void sleep_briefly(int) {
    pause_us(200);
}

static void fork_and_use_threads(void) {
    pid_t child = MUST(fork());
    if (child == 0) {
        CHECK_EQUAL(gettid(), getpid());
        run_threads(2, sleep_briefly);
        _exit(0);
    }
    expect_child_end(child, 0);
}

static void vfork_and_exit(void) {
    pid_t child = vfork();
    if (child == 0)
        _exit(0);
    expect_child_end(child, 0);
}

/* A child inherits the mask of the thread that starts it, and a carrier's is not that. */
static void spawn_and_check_mask(void) {
    char *words[] = {"grep", "-q", "^SigBlk:.0*800$", "/proc/self/status", NULL};
    pid_t child;
    set_blocked(SIGUSR2, true);
    CHECK_EQUAL(posix_spawnp(&child, words[0], NULL, NULL, words, environ), 0);
    set_blocked(SIGUSR2, false);
    expect_child_end(child, 0);
}

void start_each_kind_of_child(void) {
    pid_t own_id = gettid();
    fork_and_use_threads();
    nap();
    vfork_and_exit();
    nap();
    spawn_and_check_mask();
    CHECK_FAILS(execl("missing", "missing", NULL), ENOENT);
    CHECK_EQUAL(gettid(), own_id);
}

static void start_children(int) {
    for (int round = 0; round < 3; round++)
        start_each_kind_of_child();
}

SOLO_SCENARIO(threads_start_children) {
    run_threads(4, start_children);
}

/* The child must neither take the parent's wake-ups nor spoil its registrations. */
THREAD_SCENARIO(child_leaves_the_parents_waits_alone) {
    struct pair parents = tcp_pair(stage);
    struct pair between = unix_pair(SOCK_STREAM);
    pthread_t receiver = start_thread(expect_hello, &parents.near);
    await_quiet();
    pid_t child = MUST(fork());
    if (child == 0) {
        MUST(close(parents.near));
        later(say_hello, parents.far);
        expect_hello(&between.far);
        _exit(0);
    }
    join_thread(receiver);
    say_hello(between.near);
    expect_child_end(child, 0);
}

static int connection;

static void exec_or_sleep(int index) {
    if (index)
        nap_for_ever();
    pause_ms(SHORT_MS);
    send_text(connection, "before ");
    MUST(dup2(connection, STDOUT_FILENO));
    FAIL("exec gave %d", execlp("printf", "printf", "after", NULL));
}

static void exec_from_a_thread(struct stage *stage) {
    connection = stage->connection;
    run_threads(4, exec_or_sleep);
}

static void hear_both_programs(struct stage *stage) {
    expect_text_and_end(stage->connection, "before after");
}

SCENARIO(thread_execs, exec_from_a_thread, hear_both_programs, .in_child = true)
