/* Streams to peers that read slowly, late or not at all. */
#include "support/board.h"
#include "support/clock.h"
#include "support/random.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/watch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define MIXED_LENGTH (200L * 1024)
#define MEBIBYTE (1024L * 1024)

static ssize_t send_by_any_call(int connection, int file, off_t offset, size_t length) {
    char piece[RECORDS_PIECE_MAX];
    CHECK(length <= sizeof piece);
    fill_records(piece, offset, length);
    struct iovec halves[] = {{piece, length / 2}, {piece + (length / 2), length - (length / 2)}};
    switch (random_below(3)) {
    case 0:
        return send(connection, piece, length, 0);
    case 1:
        return writev(connection, halves, COUNT_OF(halves));
    default:
        return sendfile(connection, file, &offset, length);
    }
}

static void send_mixed_then_close(struct stage *stage) {
    bool nonblocking = stage->variant;
    int file = create_records_file("records", MIXED_LENGTH);
    set_nonblocking(stage->connection, nonblocking);
    for (long offset = 0; offset < MIXED_LENGTH;) {
        long wanted = 1 + random_below(1500);
        long length = MIN(wanted, MIXED_LENGTH - offset);
        ssize_t sent = send_by_any_call(stage->connection, file, offset, length);
        if (sent < 0 && errno == EAGAIN && nonblocking) {
            CHECK_EQUAL(wait_once(BY_POLL, stage->connection, POLLOUT, PATIENCE_MS), POLLOUT);
            continue;
        }
        CHECK_BETWEEN(sent, nonblocking ? 1 : length, length);
        offset += sent;
    }
    MUST(close(stage->connection));
}

static void read_mixed_slowly(struct stage *stage) {
    expect_records(stage->connection, 0, MIXED_LENGTH, true);
    expect_end(stage->connection);
}

SCENARIO(slow_reader_blocking, send_mixed_then_close, read_mixed_slowly, .narrow = true)
SCENARIO(slow_reader_nonblocking, send_mixed_then_close, read_mixed_slowly, .narrow = true,
         .variant = true)

static void overwrite_after_each_send(struct stage *stage) {
    static char piece[512];
    for (long offset = 0; offset < MIXED_LENGTH; offset += sizeof piece) {
        fill_records(piece, offset, sizeof piece);
        CHECK_EQUAL(send(stage->connection, piece, sizeof piece, 0), sizeof piece);
        explicit_bzero(piece, sizeof piece);
    }
    MUST(shutdown(stage->connection, SHUT_WR));
}

SCENARIO(buffer_overwritten, overwrite_after_each_send, read_mixed_slowly)

static void *send_mebibyte(void *argument) {
    const struct stage *stage = argument;
    for (long offset = 0; offset < MEBIBYTE;)
        CHECK_EQUAL(send_records(stage->connection, &offset, 512, 0), 512);
    return NULL;
}

/* No call on the socket follows the thread's end until the peer has everything. */
static void send_from_short_lived_thread(struct stage *stage) {
    pthread_t thread;
    set_option(stage->connection, SOL_SOCKET, SO_SNDBUF, 8 * NARROW_BUFFER);
    CHECK_EQUAL(pthread_create(&thread, NULL, send_mebibyte, stage), 0);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
    await_announcement();
    MUST(close(stage->connection));
}

static void read_mebibyte_slowly(struct stage *stage) {
    expect_records(stage->connection, 0, MEBIBYTE, true);
    announce();
    expect_end(stage->connection);
}

SCENARIO(sending_thread_exits, send_from_short_lived_thread, read_mebibyte_slowly, .narrow = true)

#define REFUSED_SENDS 10000
#define QUIET_MS 100

static long peak_memory(void) {
    struct rusage usage;
    MUST(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss * 1024;
}

/* Returns whether the socket took anything. */
static bool send_until_refused(int connection, long *sent) {
    long before = *sent;
    while (send_records(connection, sent, 1000, MSG_DONTWAIT) > 0)
        CHECK_BETWEEN(*sent, 0, MEBIBYTE);
    CHECK_EQUAL(errno, EAGAIN);
    return *sent > before;
}

static void fill_until_peer_drains(struct stage *stage) {
    struct watch writable = watch_open(stage->variant, stage->connection, POLLOUT);
    long memory_before = peak_memory();
    long sent = 0;
    /* Acknowledgements make room for a while. Each report of it must be true. */
    while (MUST(watch_wait(&writable, QUIET_MS)))
        CHECK(send_until_refused(stage->connection, &sent));
    CHECK(sent > 0);
    for (int i = 0; i < REFUSED_SENDS; i++)
        send_until_refused(stage->connection, &sent);
    CHECK_BETWEEN(peak_memory() - memory_before, 0, 4 * MEBIBYTE);

    board->value = sent;
    announce();
    CHECK_EQUAL(watch_wait(&writable, PATIENCE_MS), POLLOUT);
    send_text(stage->connection, "end");
    MUST(close(stage->connection));
}

static void drain_when_told(struct stage *stage) {
    await_announcement();
    expect_records(stage->connection, 0, board->value, false);
    expect_text_and_end(stage->connection, "end");
}

#define STALLED_PEER(name, waiter) \
    SCENARIO(name, fill_until_peer_drains, drain_when_told, .variant = (waiter), .narrow = true)

STALLED_PEER(stalled_peer_poll, BY_POLL)
STALLED_PEER(stalled_peer_select, BY_SELECT)
STALLED_PEER(stalled_peer_epoll, BY_EPOLL)
STALLED_PEER(stalled_peer_edge_epoll, BY_EDGE_EPOLL)

/* After this, Ferry may have output that the kernel has no room for. */
static void fill_and_flush(int connection) {
    long sent = 0;
    set_nonblocking(connection, true);
    do
        pause_ms(QUIET_MS);
    while (send_until_refused(connection, &sent));
    board->value = sent;
}

static void expect_empty_sends_to_succeed(int connection, int empty_file) {
    CHECK_EQUAL(writev(connection, &(struct iovec){"", 0}, 1), 0);
    CHECK_EQUAL(sendfile(connection, empty_file, NULL, 10), 0);
}

static void send_nothing_when_full(struct stage *stage) {
    int empty_file = create_records_file("empty", 0);
    fill_and_flush(stage->connection);
    CHECK_EQUAL(send(stage->connection, "", 0, 0), 0);
    expect_empty_sends_to_succeed(stage->connection, empty_file);
    MUST(shutdown(stage->connection, SHUT_WR));
    expect_empty_sends_to_succeed(stage->connection, empty_file);
    announce();
}

static void shut_down_when_full(struct stage *stage) {
    fill_and_flush(stage->connection);
    CHECK_EQUAL(wait_once(BY_POLL, stage->connection, POLLRDHUP, PATIENCE_MS), POLLRDHUP);
    MUST(shutdown(stage->connection, SHUT_WR));
    CHECK_FAILS(send(stage->connection, "late", 4, MSG_NOSIGNAL), EPIPE);
    CHECK_EQUAL(wait_once(BY_POLL, stage->connection, POLLRDHUP, 0), POLLRDHUP | POLLHUP);
    CHECK_EQUAL(wait_once(BY_EPOLL, stage->connection, POLLRDHUP, 0), POLLRDHUP | POLLHUP);
    announce();
}

static void half_close_and_drain_when_told(struct stage *stage) {
    MUST(shutdown(stage->connection, SHUT_WR));
    await_announcement();
    expect_records(stage->connection, 0, board->value, false);
    expect_end(stage->connection);
}

SCENARIO(empty_sends_when_full, send_nothing_when_full, half_close_and_drain_when_told,
         .narrow = true)
SCENARIO(shutdown_when_full, shut_down_when_full, half_close_and_drain_when_told, .narrow = true)

/* So tiny a window makes each byte take more of the send buffer than Ferry expects. */
static void run_child_when_full(struct stage *stage) {
    int connection = accept_connection(stage->listener, false);
    long sent = 0;
    set_nonblocking(connection, true);
    while (send_records(connection, &sent, RECORDS_PIECE_MAX, MSG_MORE) > 0)
        board->value = sent;
    CHECK_EQUAL(errno, EAGAIN);
    CHECK_EQUAL(system("true"), 0);
    announce();
    set_nonblocking(connection, false);
    send_text(connection, "end");
    MUST(close(connection));
}

static void drain_through_tiny_window(struct stage *stage) {
    stage->connection = MUST(socket(AF_INET, SOCK_STREAM, 0));
    set_option(stage->connection, SOL_SOCKET, SO_RCVBUF, 1);
    connect_socket(stage->connection);
    drain_when_told(stage);
}

SCENARIO(child_when_full_for_tiny_window, run_child_when_full, drain_through_tiny_window)
