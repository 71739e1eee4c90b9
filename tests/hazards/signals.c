/* Signals interrupt what they would natively, and nothing else does. */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/watch.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static atomic_int terminations;

static void count_termination(int number) {
    terminations += number == SIGTERM;
}

static void expect_interrupted_wait(const struct stage *stage, const sigset_t *mask) {
    struct watch readable = watch_open(stage->variant, stage->connection, POLLIN);
    readable.mask = mask;
    CHECK(signal(SIGTERM, count_termination) != SIG_ERR);
    send_text(stage->connection, "reply");
    CHECK_FAILS(watch_wait(&readable, PATIENCE_MS), EINTR);
    CHECK(terminations > 0);
}

static void wait_for_sigterm(struct stage *stage) {
    expect_interrupted_wait(stage, NULL);
    announce();
}

/* Without a mask, a signal can arrive just before the wait. */
static void signal_until_noticed(struct stage *stage) {
    expect_text(stage->connection, "reply");
    do {
        MUST(kill(board->server_pid, SIGTERM));
        pause_ms(10);
    } while (!take_announcement());
}

static void wait_for_sigterm_with_mask(struct stage *stage) {
    sigset_t blocked;
    sigset_t during_wait;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    MUST(sigprocmask(SIG_BLOCK, &blocked, &during_wait));
    expect_interrupted_wait(stage, &during_wait);

    /* Blocked again, so this one must stay pending: no thread of Ferry's may take it. */
    MUST(kill(getpid(), SIGTERM));
    pause_ms(10);
    CHECK_EQUAL(terminations, 1);
    expect_interrupted_wait(stage, &during_wait);
    CHECK_EQUAL(terminations, 2);
    announce();
}

static void signal_once(struct stage *stage) {
    expect_text(stage->connection, "reply");
    MUST(kill(board->server_pid, SIGTERM));
    expect_text(stage->connection, "reply");
    await_announcement();
}

SCENARIO(sigterm_in_poll, wait_for_sigterm, signal_until_noticed, .variant = BY_POLL)
SCENARIO(sigterm_in_select, wait_for_sigterm, signal_until_noticed, .variant = BY_SELECT)
SCENARIO(sigterm_in_epoll_wait, wait_for_sigterm, signal_until_noticed, .variant = BY_EPOLL)
SCENARIO(sigterm_in_ppoll, wait_for_sigterm_with_mask, signal_once, .variant = BY_POLL)
SCENARIO(sigterm_in_pselect, wait_for_sigterm_with_mask, signal_once, .variant = BY_SELECT)
SCENARIO(sigterm_in_epoll_pwait, wait_for_sigterm_with_mask, signal_once, .variant = BY_EPOLL)

#define BUSY_ROUNDS 80

/* None of these is restarted, so each would show even a wake-up that runs no handler. */
static void block_briefly(int way, int quiet_socket) {
    const struct timespec brief = {.tv_nsec = 1000000};
    char byte = 0;
    sigset_t none;
    sigemptyset(&none);
    if (way == 0)
        CHECK_EQUAL(wait_once(BY_EPOLL, quiet_socket, POLLIN, 1), 0);
    else if (way == 1)
        CHECK_FAILS(sigtimedwait(&none, NULL, &brief), EAGAIN);
    else if (way == 2)
        CHECK_FAILS(read(quiet_socket, &byte, 1), EAGAIN);
    else
        MUST(nanosleep(&brief, NULL));
}

static void block_between_replies(struct stage *stage) {
    int quiet[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, quiet));
    struct timeval brief = {.tv_usec = 1000};
    MUST(setsockopt(quiet[0], SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof brief));
    for (int round = 0; round < BUSY_ROUNDS; round++) {
        send_text(stage->connection, "ping");
        send_text(stage->other, "ping");
        /* This retires Ferry's rings, which the kernel tears down some time later. */
        if (stage->variant && round % 10 == 5)
            MUST(setuid(getuid()));
        block_briefly(round % 4, quiet[0]);
        expect_text(stage->connection, "pong");
        expect_text(stage->other, "pong");
    }
}

static void keep_sockets_busy(struct stage *stage) {
    for (int round = 0; round < BUSY_ROUNDS; round++) {
        expect_text(stage->connection, "ping");
        send_text(stage->connection, "pong");
        expect_text(stage->other, "ping");
        send_text(stage->other, "pong");
    }
}

SCENARIO(no_spurious_eintr, block_between_replies, keep_sockets_busy)
SCENARIO(no_spurious_eintr_after_setuid, block_between_replies, keep_sockets_busy, .variant = true)

#define HANDLER_RUNS 300
#define NOTES_PER_ACKNOWLEDGEMENT                                   \
    200 /* keeps the buffer from filling, which would tear natively \
         */

enum writer { PROGRAM, HANDLER, WRITER_COUNT };

struct note {
    int32_t writer;
    int32_t number;
    int32_t complement;
};

static int noted_connection;
static int handler_log = -1;
static atomic_int notes_written[WRITER_COUNT];

static void write_note(enum writer writer) {
    int number = notes_written[writer]++;
    struct note note = {writer, number, ~number};
    CHECK_EQUAL(write(noted_connection, &note, sizeof note), sizeof note);
}

static void write_from_handler(int number) {
    int saved = errno;
    CHECK_EQUAL(number, SIGALRM);
    write_note(HANDLER);
    if (handler_log >= 0)
        send_text(handler_log, "!");
    errno = saved;
}

static void send_under_timer(struct stage *stage) {
    noted_connection = stage->connection;
    if (stage->variant)
        handler_log = MUST(open("log", O_WRONLY | O_CREAT, 0600));
    MUST(sigaction(SIGALRM,
                   &(struct sigaction){.sa_handler = write_from_handler, .sa_flags = SA_RESTART},
                   NULL));
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL));
    while (notes_written[HANDLER] < HANDLER_RUNS) {
        for (int i = 0; i < NOTES_PER_ACKNOWLEDGEMENT; i++)
            write_note(PROGRAM);
        expect_text(stage->connection, "+");
    }
    CHECK(signal(SIGALRM, SIG_IGN) != SIG_ERR);
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL));
    board->value = notes_written[PROGRAM] + notes_written[HANDLER];
    MUST(close(stage->connection));
}

static void expect_whole_notes(struct stage *stage) {
    int seen[WRITER_COUNT] = {0};
    struct note note;
    while (MUST(recv(stage->connection, &note, 1, MSG_PEEK)) > 0) {
        read_exactly(stage->connection, &note, sizeof note);
        CHECK(note.writer == PROGRAM || note.writer == HANDLER);
        CHECK_EQUAL(note.number, seen[note.writer]++);
        CHECK_EQUAL(note.complement, ~note.number);
        if (note.writer == PROGRAM && seen[PROGRAM] % NOTES_PER_ACKNOWLEDGEMENT == 0)
            send_text(stage->connection, "+");
    }
    CHECK_EQUAL(seen[PROGRAM] + seen[HANDLER], board->value);
}

SCENARIO(handler_writes_to_socket, send_under_timer, expect_whole_notes)
SCENARIO(handler_writes_to_socket_and_file, send_under_timer, expect_whole_notes, .variant = true)
