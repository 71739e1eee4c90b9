/* When held output must have left, and what is never held. */
#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* SIGKILL loses whatever is still held, so it shows what had left, with no need of a clock. */
#define KILLED_BY_PEER .in_child = true, .killed_by = SIGKILL

static void kill_and_expect_reply(int connection) {
    MUST(kill(board->server_pid, SIGKILL));
    expect_text_and_end(connection, "reply");
}

static void reply_then_write(struct stage *stage) {
    MUST(mknod("effect", stage->variant | 0666, 0));
    int effect = MUST(open("effect", O_RDWR));
    announce();
    await_announcement();
    send_text(stage->connection, "reply");
    send_text(effect, "!");
    compute_until_announcement();
}

static void kill_at_write(struct stage *stage) {
    await_announcement();
    int effect = MUST(open("effect", O_RDONLY));
    announce();
    char byte = 0;
    SLEEP_UNTIL(read(effect, &byte, 1) == 1);
    kill_and_expect_reply(stage->connection);
}

SCENARIO(write_to_pipe, reply_then_write, kill_at_write, .variant = S_IFIFO, KILLED_BY_PEER)
SCENARIO(write_to_file, reply_then_write, kill_at_write, .variant = S_IFREG, KILLED_BY_PEER)

static void reply_then_compute(int connection) {
    send_text(connection, "re");
    send_text(connection, "ply");
    announce();
    compute_until_announcement();
}

static const struct sockaddr_un unix_address = {AF_UNIX, "socket"};

static void reply_on_unix_socket(struct stage *stage) {
    stage->listener = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
    MUST(bind(stage->listener, (const struct sockaddr *)&unix_address, sizeof unix_address));
    MUST(listen(stage->listener, 1));
    announce();
    reply_then_compute(MUST(accept(stage->listener, NULL, NULL)));
}

static void kill_unix_server(struct stage *stage) {
    stage->connection = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
    await_announcement();
    MUST(connect(stage->connection, (const struct sockaddr *)&unix_address, sizeof unix_address));
    await_announcement();
    kill_and_expect_reply(stage->connection);
}

/* The new socket takes the number of one that was held. */
static void reply_on_outgoing_connection(struct stage *stage) {
    MUST(close(stage->connection));
    await_announcement();
    CHECK_EQUAL(connect_to_board_port(false), stage->connection);
    reply_then_compute(stage->connection);
}

static void kill_connecting_server(struct stage *stage) {
    stage->connection = accept_connection(listen_and_announce(0), false);
    await_announcement();
    kill_and_expect_reply(stage->connection);
}

SCENARIO(unix_socket, reply_on_unix_socket, kill_unix_server, KILLED_BY_PEER)
SCENARIO(outgoing_connection, reply_on_outgoing_connection, kill_connecting_server, KILLED_BY_PEER)

#define COMPUTING_ROUNDS 10
#define COMPUTING_DELAY_LIMIT_MS 150 /* for the quickest round: the promise is 10 ms */

static void compute_after_each_reply(struct stage *stage) {
    for (int round = 0; round < COMPUTING_ROUNDS; round++) {
        board->value = now_ms();
        reply_then_compute(stage->connection);
    }
}

static void time_each_reply(struct stage *stage) {
    int prompt_rounds = 0;
    for (int round = 0; round < COMPUTING_ROUNDS; round++) {
        expect_text(stage->connection, "reply");
        prompt_rounds += now_ms() - board->value < COMPUTING_DELAY_LIMIT_MS;
        announce();
    }
    CHECK(prompt_rounds > 0);
}

SCENARIO(computing, compute_after_each_reply, time_each_reply)

#define RELAY_THREADS 3
#define RELAY_TURNS 300
#define RELAY_PIECE 20

static atomic_long relay_turn;
static atomic_int relay_places;

/* The turn passes through memory alone, so the thread that had it has made no further call. */
static void *send_in_turn(void *argument) {
    const struct stage *stage = argument;
    for (long turn = relay_places++; turn < RELAY_TURNS; turn += RELAY_THREADS) {
        SLEEP_UNTIL(relay_turn == turn);
        long offset = turn * RELAY_PIECE;
        CHECK_EQUAL(send_records(stage->connection, &offset, RELAY_PIECE, 0), RELAY_PIECE);
        relay_turn++;
        long give_up = now_ms() + 2;
        COMPUTE_UNTIL(relay_turn > turn + 1 || now_ms() >= give_up);
    }
    return NULL;
}

static void relay_between_threads(struct stage *stage) {
    pthread_t threads[RELAY_THREADS];
    for (int i = 0; i < RELAY_THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, send_in_turn, stage), 0);
    for (int i = 0; i < RELAY_THREADS; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
    MUST(close(stage->connection));
}

static void expect_relay_in_order(struct stage *stage) {
    expect_records(stage->connection, 0, (long)RELAY_TURNS * RELAY_PIECE, false);
    expect_end(stage->connection);
}

SCENARIO(order_across_threads, relay_between_threads, expect_relay_in_order)
