/* Descriptors that are closed, replaced and reused under held output. */
#include "hazards/last_words.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/sockets.h"
#include "support/warm_up.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define FIRST_NUMBER 3
#define LAST_NUMBER 1023

static void expect_last_words_then_request(struct stage *stage) {
    expect_last_words(stage);
    announce();
    await_and_request(stage, WARM_UP_ROUNDS);
}

static void serve_anew(struct stage *stage) {
    await_announcement();
    checkpoint();
    open_and_serve(stage, 0, WARM_UP_ROUNDS);
}

static void close_by_range(struct stage *stage) {
    hold_last_words(stage);
    MUST(close_range(FIRST_NUMBER, ~0U, 0));
    serve_anew(stage);
}

static void close_by_loop(struct stage *stage) {
    hold_last_words(stage);
    for (int number = LAST_NUMBER; number >= FIRST_NUMBER; number--)
        CHECK(close(number) == 0 || errno == EBADF);
    serve_anew(stage);
}

static void replace_every_number(struct stage *stage) {
    int file = create_records_file("empty", 0);
    hold_last_words(stage);
    for (int number = FIRST_NUMBER; number <= LAST_NUMBER; number++)
        CHECK_EQUAL(dup2(file, number), number);
    /* The rest stay taken, so that a use of one of Ferry's old numbers would hit the file. */
    int first_kept = 16;
    MUST(close_range(FIRST_NUMBER, first_kept - 1, 0));
    serve_anew(stage);
    for (int number = first_kept; number <= LAST_NUMBER; number++)
        CHECK_EQUAL(lseek(number, 0, SEEK_END), 0);
}

static void replace_sockets(struct stage *stage) {
    int file = create_records_file("empty", 0);
    hold_last_words(stage);
    MUST(dup2(file, stage->connection));
    MUST(dup3(file, stage->other, O_CLOEXEC));
    send_text(stage->connection, "for ");
    send_text(stage->other, "the file");
    CHECK_EQUAL(lseek(file, 0, SEEK_SET), 0);
    serve_anew(stage);
    expect_text_and_end(file, "for the file");
}

SCENARIO(close_range, close_by_range, expect_last_words_then_request)
SCENARIO(close_loop, close_by_loop, expect_last_words_then_request)
SCENARIO(dup2_onto_every_number, replace_every_number, expect_last_words_then_request)
SCENARIO(dup2_over_socket, replace_sockets, expect_last_words_then_request)

#define REUSES 10000
#define REUSE_BURST 50
#define REPLY_SIZE 24L

/* The number's next owner is a socket that Ferry leaves alone. */
static void reuse_for_socket_pair(int number) {
    int pair[2];
    char byte = 0;
    MUST(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair));
    CHECK_EQUAL(pair[0], number);
    pause_us(1);
    CHECK_FAILS(read(pair[1], &byte, 1), EAGAIN);
    MUST(close(pair[0]));
    MUST(close(pair[1]));
}

static void reuse_one_number(struct stage *stage) {
    MUST(close(stage->connection));
    for (long offset = 0, reuse = 0; reuse < REUSES; reuse++) {
        CHECK_EQUAL(accept(stage->listener, NULL, NULL), stage->connection);
        CHECK_EQUAL(send_records(stage->connection, &offset, REPLY_SIZE, 0), REPLY_SIZE);
        MUST(shutdown(stage->connection, SHUT_WR));
        MUST(close(stage->connection));
        if (reuse % 64 == 0)
            reuse_for_socket_pair(stage->connection);
    }
}

static void connect_in_bursts(struct stage *stage) {
    expect_end(stage->connection);
    for (long offset = 0; offset < REUSES * REPLY_SIZE;) {
        int burst[REUSE_BURST];
        for (int i = 0; i < REUSE_BURST; i++)
            burst[i] = connect_to_board_port(false);
        for (int i = 0; i < REUSE_BURST; i++, offset += REPLY_SIZE) {
            expect_records(burst[i], offset, offset + REPLY_SIZE, false);
            expect_end(burst[i]);
            close_with_reset(burst[i]); /* leaves nothing in TIME_WAIT */
        }
    }
}

SCENARIO(number_reuse, reuse_one_number, connect_in_bursts)

/* The server makes no call after the close, so nothing else can be what sends the FIN. */
static void close_when_idle(struct stage *stage) {
    send_text(stage->connection, "reply");
    await_announcement();
    MUST(close(stage->connection));
    compute_until_announcement();
}

static void expect_end_after_idling(struct stage *stage) {
    expect_text(stage->connection, "reply");
    pause_ms(50);
    announce();
    expect_end(stage->connection);
    announce();
}

SCENARIO(close_idle_connection, close_when_idle, expect_end_after_idling)
