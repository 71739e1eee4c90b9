/* Input stays in the kernel until the program takes it. */
#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/watch.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define INPUT_SIZE 100

static void look_at_input_every_way(struct stage *stage) {
    int in = stage->connection;
    announce();
    CHECK_EQUAL(wait_once(BY_EPOLL, in, POLLIN, PATIENCE_MS), POLLIN);
    send_text(in, "reply");
    CHECK_EQUAL(queue_length(in, FIONREAD), INPUT_SIZE);
    for (int peek = 0; peek < 2; peek++) {
        char seen[2 * INPUT_SIZE] = "";
        CHECK_EQUAL(recv(in, seen, sizeof seen, MSG_PEEK | MSG_DONTWAIT), INPUT_SIZE);
        check_records(seen, 0, INPUT_SIZE);
    }
    CHECK_EQUAL(wait_once(BY_POLL, in, POLLIN, 0), POLLIN);
    CHECK_EQUAL(wait_once(BY_SELECT, in, POLLIN, 0), POLLIN);
    int ends[2];
    MUST(pipe(ends));
    CHECK_EQUAL(splice(in, NULL, ends[1], NULL, RECORDS_PIECE_MAX, 0), INPUT_SIZE);
    expect_records(ends[0], 0, INPUT_SIZE, false);
    CHECK_EQUAL(queue_length(in, FIONREAD), 0);
    MUST(close(in));
}

static void send_input(struct stage *stage) {
    await_announcement();
    CHECK_EQUAL(send_records(stage->connection, &(long){0}, INPUT_SIZE, 0), INPUT_SIZE);
    expect_text_and_end(stage->connection, "reply");
}

SCENARIO(waiting_input, look_at_input_every_way, send_input)

/* Returns false at EOF. An edge-triggered reader must go on until the socket is empty. */
static bool echo_one_turn(int connection, bool until_empty) {
    do {
        char piece[2 * INPUT_SIZE];
        ssize_t got = recv(connection, piece, until_empty ? sizeof piece : 1, MSG_DONTWAIT);
        if (got < 0 && errno == EAGAIN && until_empty)
            return true;
        if (MUST(got) == 0)
            return false;
        CHECK_EQUAL(write(connection, piece, got), got);
    } while (until_empty);
    return true;
}

static void echo_until_end(struct stage *stage) {
    struct watch readable = watch_open(stage->variant, stage->connection, POLLIN);
    announce();
    await_announcement();
    do
        CHECK_EQUAL(watch_wait(&readable, PATIENCE_MS), POLLIN);
    while (echo_one_turn(stage->connection, stage->variant == BY_EDGE_EPOLL));
    MUST(close(stage->connection));
}

static void send_input_with_fin(struct stage *stage) {
    await_announcement();
    CHECK_EQUAL(send_records(stage->connection, &(long){0}, INPUT_SIZE, MSG_MORE), INPUT_SIZE);
    MUST(shutdown(stage->connection, SHUT_WR));
    announce();
    expect_records(stage->connection, 0, INPUT_SIZE, false);
    expect_end(stage->connection);
}

SCENARIO(data_and_fin_level, echo_until_end, send_input_with_fin, .variant = BY_EPOLL)
SCENARIO(data_and_fin_edge, echo_until_end, send_input_with_fin, .variant = BY_EDGE_EPOLL)
