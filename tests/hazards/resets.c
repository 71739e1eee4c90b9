/* A peer's reset reaches the program once, whether the kernel or a flush met it first. */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sigpipe.h"
#include "support/sockets.h"
#include "support/watch.h"

#include <sys/socket.h>
#include <unistd.h>

static void have_peer_hang_up(void) {
    announce();
    await_announcement();
    pause_ms(DELIVERY_MS);
}

static void reset_in_mid_upload(struct stage *stage) {
    await_announcement();
    send_text(stage->connection, "upload");
    send_text(stage->other, "upload");
    close_with_reset(stage->connection);
    close_with_reset(stage->other);
    announce();
}

/* Whether a send made after the reset was held. If not, it has reported the reset itself. */
static bool send_is_held(int connection) {
    ssize_t sent = write(connection, "reply", 5);
    if (sent < 0)
        CHECK_EQUAL(errno, ECONNRESET);
    return sent >= 0;
}

/*
 * On one connection the kernel keeps the error, so a native run vouches for `expect_report`.
 * On the other a flush takes the error from the kernel, and the same must be seen.
 */
static void compare_reports(const struct stage *stage, void (*expect_report)(struct watch *)) {
    struct watch kept_by_kernel = watch_open(stage->variant, stage->other, POLLIN);
    struct watch met_by_flush = watch_open(stage->variant, stage->connection, POLLIN);
    have_peer_hang_up();
    if (send_is_held(stage->connection))
        expect_report(&met_by_flush);
    expect_report(&kept_by_kernel);
}

static void expect_report_by_receive(struct watch *watch) {
    char byte = 0;
    pause_ms(1);
    expect_text(watch->descriptor, "upload");
    CHECK_FAILS(read(watch->descriptor, &byte, 1), ECONNRESET);
    expect_end(watch->descriptor);
}

static void expect_report_by_so_error(struct watch *watch) {
    pause_ms(1);
    CHECK_EQUAL(get_option(watch->descriptor, SOL_SOCKET, SO_ERROR), ECONNRESET);
    CHECK_EQUAL(get_option(watch->descriptor, SOL_SOCKET, SO_ERROR), 0);
}

static void expect_report_by_wait(struct watch *watch) {
    int failed = watch->waiter == BY_SELECT ? POLLIN : POLLIN | POLLHUP | POLLERR;
    bool edge = watch->waiter == BY_EDGE_EPOLL;
    CHECK_EQUAL(watch_wait(watch, PATIENCE_MS), failed);
    CHECK_EQUAL(watch_wait(watch, 0), edge ? 0 : failed);
    expect_report_by_so_error(watch);
    CHECK_EQUAL(watch_wait(watch, 0), edge ? 0 : failed & ~POLLERR);
}

static void report_by_receive(struct stage *stage) {
    compare_reports(stage, expect_report_by_receive);
}

static void report_by_so_error(struct stage *stage) {
    compare_reports(stage, expect_report_by_so_error);
}

static void report_by_wait(struct stage *stage) {
    compare_reports(stage, expect_report_by_wait);
}

static void report_by_send(struct stage *stage) {
    have_peer_hang_up();
    if (send_is_held(stage->connection)) {
        pause_ms(1);
        CHECK(!send_is_held(stage->connection));
    }
    CHECK_FAILS(send(stage->connection, "reply", 5, MSG_NOSIGNAL), EPIPE);
}

/* A copy is not Ferry's to answer for, so any error will do. */
static void report_by_copy(struct stage *stage) {
    char input[64];
    have_peer_hang_up();
    int original = send_is_held(stage->connection) ? stage->connection : stage->other;
    int copy = MUST(dup(original));
    MUST(close(original));
    ssize_t got = read(copy, input, sizeof input);
    CHECK_EQUAL(got > 0 ? read(copy, input, sizeof input) : got, -1);
}

SCENARIO(reset_reported_by_copy, report_by_copy, reset_in_mid_upload)
SCENARIO(reset_reported_by_receive, report_by_receive, reset_in_mid_upload)
SCENARIO(reset_reported_by_send, report_by_send, reset_in_mid_upload)
SCENARIO(reset_reported_by_so_error, report_by_so_error, reset_in_mid_upload)
SCENARIO(reset_reported_by_poll, report_by_wait, reset_in_mid_upload, .variant = BY_POLL)
SCENARIO(reset_reported_by_select, report_by_wait, reset_in_mid_upload, .variant = BY_SELECT)
SCENARIO(reset_reported_by_epoll, report_by_wait, reset_in_mid_upload, .variant = BY_EPOLL)
SCENARIO(reset_reported_by_edge_epoll, report_by_wait, reset_in_mid_upload,
         .variant = BY_EDGE_EPOLL)

/* A held send passes for one that raced with the reset, but not once the program knows of it. */
static void send_after_learning(const struct stage *stage, void (*learn)(struct watch *)) {
    struct watch watch = watch_open(stage->variant, stage->connection, POLLIN);
    send_text(stage->connection, "reply");
    pause_ms(1);
    have_peer_hang_up();
    learn(&watch);
    CHECK_EQUAL(send(stage->connection, "reply", 5, MSG_NOSIGNAL), -1);
}

static void expect_error_event(struct watch *watch) {
    CHECK(watch_wait(watch, PATIENCE_MS) & POLLERR);
}

static void send_after_failed_receive(struct stage *stage) {
    send_after_learning(stage, expect_report_by_receive);
}

static void send_after_so_error(struct stage *stage) {
    send_after_learning(stage, expect_report_by_so_error);
}

static void send_after_error_event(struct stage *stage) {
    send_after_learning(stage, expect_error_event);
}

SCENARIO(send_after_failed_receive, send_after_failed_receive, reset_in_mid_upload)
SCENARIO(send_after_so_error, send_after_so_error, reset_in_mid_upload)
SCENARIO(send_after_poll_error, send_after_error_event, reset_in_mid_upload, .variant = BY_POLL)
SCENARIO(send_after_epoll_error, send_after_error_event, reset_in_mid_upload, .variant = BY_EPOLL)

#define MOST_SENDS 100

static void send_until_broken_pipe(int connection, int flags) {
    bool broken = false;
    for (int sends = 0; !broken; sends++) {
        CHECK(sends < MOST_SENDS);
        ssize_t sent = send(connection, "reply", 5, flags);
        broken = sent < 0 && errno == EPIPE;
        CHECK(sent == 5 || broken || (sent < 0 && errno == ECONNRESET));
        CHECK_EQUAL(take_sigpipes(), broken && !(flags & MSG_NOSIGNAL));
        pause_ms(1);
        CHECK_EQUAL(take_sigpipes(), 0);
    }
}

static void pair_sigpipe_with_error(struct stage *stage) {
    catch_sigpipe();
    have_peer_hang_up();
    send_until_broken_pipe(stage->connection, stage->variant);
    send_until_broken_pipe(stage->other, stage->variant);
}

/* After a plain close it is the server's next output that draws the reset. */
static void reset_one_and_close_other(struct stage *stage) {
    await_announcement();
    close_with_reset(stage->connection);
    MUST(close(stage->other));
    announce();
}

static void die_of_sigpipe_in_send(struct stage *stage) {
    have_peer_hang_up();
    for (int sends = 0; sends < MOST_SENDS; sends++) {
        board->value = true;
        send_text(stage->other, "reply");
        board->value = false;
        pause_ms(1);
    }
}

static void expect_death_in_send(struct stage *stage) {
    reset_one_and_close_other(stage);
    SLEEP_UNTIL(board->server_ended);
    CHECK(board->value);
}

SCENARIO(sigpipe_caught, pair_sigpipe_with_error, reset_one_and_close_other)
SCENARIO(sigpipe_suppressed, pair_sigpipe_with_error, reset_one_and_close_other,
         .variant = MSG_NOSIGNAL)
SCENARIO(sigpipe_fatal, die_of_sigpipe_in_send, expect_death_in_send, .in_child = true,
         .killed_by = SIGPIPE)
