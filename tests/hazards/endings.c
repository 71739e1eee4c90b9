/* However a server ends, short of SIGKILL, what it sent arrives. */
#include "hazards/last_words.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/threads.h"
#include "support/warm_up.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static void end_by_exit(struct stage *stage) {
    hold_last_words(stage);
    exit(0);
}

static void end_by_bare_exit(struct stage *stage) {
    hold_last_words(stage);
    _exit(0);
}

static void end_with_last_thread(struct stage *stage) {
    hold_last_words(stage);
    pthread_exit(NULL);
}

static void end_by_exec(struct stage *stage) {
    MUST(fcntl(stage->connection, F_SETFD, FD_CLOEXEC));
    hold_last_words(stage);
    MUST(execl("/bin/true", "true", NULL));
}

static void end_after_failed_exec(struct stage *stage) {
    send_text(stage->connection, "last ");
    CHECK_FAILS(execl("./missing", "missing", NULL), ENOENT);
    send_text(stage->connection, "words");
    send_text(stage->other, "last words");
}

static void end_by_abort(struct stage *stage) {
    hold_last_words(stage);
    abort();
}

static void end_by_bad_store(struct stage *stage) {
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    hold_last_words(stage);
    *forbidden = 1;
}

/* So small that it overflows before the helper thread would have sent the output anyway. */
#define SMALL_STACK (128L * 1024)

static void *overflow_stack(void *stage) {
    hold_last_words(stage);
    for (long depth = 0; depth < LONG_MAX; depth++)
        *(volatile char *)__builtin_alloca(1024) = 1;
    return NULL;
}

static void end_by_stack_overflow(struct stage *stage) {
    MUST(setrlimit(RLIMIT_STACK, &(struct rlimit){SMALL_STACK, SMALL_STACK}));
    overflow_stack(stage);
}

static void end_by_thread_stack_overflow(struct stage *stage) {
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK_EQUAL(pthread_attr_init(&attributes), 0);
    CHECK_EQUAL(pthread_attr_setstacksize(&attributes, SMALL_STACK), 0);
    CHECK_EQUAL(pthread_create(&thread, &attributes, overflow_stack, stage), 0);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
}

static void compute_until_terminated(struct stage *stage) {
    hold_last_words(stage);
    announce();
    compute_until_announcement();
}

static void terminate_server(struct stage *stage) {
    await_announcement();
    MUST(kill(board->server_pid, SIGTERM));
    expect_last_words(stage);
}

#define ENDING(name, server, signal) \
    SCENARIO(name, server, expect_last_words, .in_child = true, .killed_by = (signal))

ENDING(exit, end_by_exit, 0)
ENDING(bare_exit, end_by_bare_exit, 0)
ENDING(last_thread_exit, end_with_last_thread, 0)
ENDING(exec, end_by_exec, 0)
ENDING(failed_exec, end_after_failed_exec, 0)
ENDING(abort, end_by_abort, SIGABRT)
ENDING(segfault, end_by_bad_store, SIGSEGV)
ENDING(stack_overflow, end_by_stack_overflow, SIGSEGV)
ENDING(thread_stack_overflow, end_by_thread_stack_overflow, SIGSEGV)
SCENARIO(default_sigterm, compute_until_terminated, terminate_server, .in_child = true,
         .killed_by = SIGTERM)

#define SELF_TERMINATIONS 10

static void *terminate_own_process(void *unused) {
    (void)unused;
    pause_ms(2);
    MUST(kill(getpid(), SIGTERM));
    _exit(1);
}

static void end_children_from_a_thread(struct stage *stage) {
    for (int life = 0; life < SELF_TERMINATIONS; life++) {
        pid_t child = MUST(fork());
        if (child == 0) {
            accept_and_serve(stage, WARM_UP_ROUNDS);
            join_thread(start_thread(terminate_own_process, NULL));
        }
        expect_child_end(child, SIGTERM);
    }
}

static void request_from_each_child(struct stage *stage) {
    for (int life = 0; life < SELF_TERMINATIONS; life++)
        connect_and_request(stage, WARM_UP_ROUNDS);
}

SCENARIO(sigterm_from_own_thread, end_children_from_a_thread, request_from_each_child)

static void exit_with_full_buffer(struct stage *stage) {
    long sent = 0;
    while (send_records(stage->connection, &sent, 1000, MSG_DONTWAIT) > 0)
        board->value = sent;
    CHECK_EQUAL(errno, EAGAIN);
}

static void read_after_server_ended(struct stage *stage) {
    SLEEP_UNTIL(board->server_ended);
    long received = read_records(stage->connection, 0, LONG_MAX, false);
    if (errno == ECONNRESET)
        CHECK_BETWEEN(received, 0, board->value);
    else
        CHECK(errno == 0 && received == board->value);
}

SCENARIO(exit_with_full_buffer, exit_with_full_buffer, read_after_server_ended, .in_child = true,
         .narrow = true)
