/* What a server gives up after its warm-up, Ferry gives up too. */
#include "support/board.h"
#include "support/clock.h"
#include "support/filter.h"
#include "support/records.h"
#include "support/sockets.h"
#include "support/tasks.h"
#include "support/threads.h"
#include "support/warm_up.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SECRET_SIZE 100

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

#define REQUESTS_AS_OTHERS 2000

/* As a file server does, that acts for each client in turn. */
static void change_user_for_each_request(struct stage *stage) {
    for (int request = 0; request < REQUESTS_AS_OTHERS; request++) {
        MUST(seteuid(NOBODY));
        serve_rounds(stage, 1);
        MUST(seteuid(0));
    }
}

static void request_as_others(struct stage *stage) {
    request_rounds(stage, REQUESTS_AS_OTHERS);
}

SCENARIO(user_changes_with_each_request, change_user_for_each_request, request_as_others)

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

static void *accept_and_greet(void *argument) {
    const struct stage *stage = argument;
    send_text(MUST(accept(stage->listener, NULL, NULL)), "hello");
    return NULL;
}

/* Ferry would ask about a new connection, by a call that the filter has forbidden meanwhile. */
static void sandbox_during_accept(struct stage *stage) {
    serve_rounds(stage, 1);
    stage->listener = listen_and_announce(0);
    pthread_t thread = start_blocking_thread(accept_and_greet, stage);
    filter_one_call(ALL_THREADS, SYS_getsockopt, SECCOMP_RET_KILL_PROCESS);
    announce();
    join_thread(thread);
}

static void connect_once_sandboxed(struct stage *stage) {
    request_rounds(stage, 1);
    await_announcement();
    await_announcement();
    expect_text(connect_to_board_port(false), "hello");
}

SCENARIO(sandbox_during_accept, sandbox_during_accept, connect_once_sandboxed)

static void do_nothing(int number) {
    (void)number;
}

static void *sleep_until_interrupted(void *unused) {
    CHECK_FAILS(poll(NULL, 0, PATIENCE_MS), EINTR);
    return unused;
}

/* Ferry hides the interruption that a closed ring causes, and must not take this for one. */
static void sandbox_during_poll(struct stage *stage) {
    CHECK(signal(SIGUSR1, do_nothing) != SIG_ERR);
    serve_rounds(stage, 1);
    pthread_t thread = start_blocking_thread(sleep_until_interrupted, NULL);
    install_harmless_filter(THIS_THREAD);
    CHECK_EQUAL(pthread_kill(thread, SIGUSR1), 0);
    join_thread(thread);
}

static void request_once(struct stage *stage) {
    request_rounds(stage, 1);
}

SCENARIO(sandbox_during_poll, sandbox_during_poll, request_once)

#define EMULATED_RESULT 42

static siginfo_t trap;
static greg_t trapped_at;
static greg_t trapped_number;

static void emulate_call(int number, siginfo_t *info, void *context) {
    (void)number;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    trap = *info;
    trapped_at = registers[REG_RIP];
    trapped_number = registers[REG_RAX];
    registers[REG_RAX] = EMULATED_RESULT;
}

/* Sandboxes that emulate calls compare the signal with its context before they trust either. */
static void emulate_trapped_call(struct stage *stage) {
    struct sigaction action = {.sa_sigaction = emulate_call, .sa_flags = SA_SIGINFO};
    MUST(sigaction(SIGSYS, &action, NULL));
    serve_rounds(stage, 1);
    filter_one_call(THIS_THREAD, SYS_getpriority, SECCOMP_RET_TRAP);
    CHECK_EQUAL(syscall(SYS_getpriority, 0, 0), EMULATED_RESULT);
    CHECK_EQUAL(trap.si_syscall, SYS_getpriority);
    CHECK_EQUAL(trapped_number, SYS_getpriority);
    CHECK_EQUAL(trap.si_call_addr, trapped_at);
}

SCENARIO(trapped_call_is_emulated, emulate_trapped_call, request_once)
