/* A read after a short read may be skipped, but no input is lost, and no reader starves. */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/watch.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define ROUNDS 50

static ssize_t read_plenty(int connection) {
    char bytes[100];
    return read(connection, bytes, sizeof bytes);
}

static void take_request(const struct watch *watch) {
    CHECK(watch_wait(watch, PATIENCE_MS) & POLLIN);
    CHECK_EQUAL(read_plenty(watch->descriptor), 3);
}

/* Reads until the socket is empty, as many event loops do. */
static struct watch warm_up_reads(int connection, int events) {
    struct watch watch = watch_open(BY_EPOLL, connection, events);
    set_nonblocking(connection, true);
    for (int round = 0; round < ROUNDS; round++) {
        take_request(&watch);
        send_text(connection, "reply");
        CHECK_FAILS(read_plenty(connection), EAGAIN);
        announce();
    }
    return watch;
}

static void request_in_turns(int connection) {
    for (int round = 0; round < ROUNDS; round++) {
        send_text(connection, "ask");
        expect_text(connection, "reply");
        await_announcement();
    }
}

/* More arrives just after a short read, and the server makes no call meanwhile. */
static struct watch read_short_then_get_more(const struct stage *stage) {
    struct watch watch = warm_up_reads(stage->connection, POLLIN);
    take_request(&watch);
    announce();
    compute_until_announcement();
    return watch;
}

static void send_more_after_short_read(struct stage *stage) {
    request_in_turns(stage->connection);
    send_text(stage->connection, "ask");
    await_announcement();
    send_text(stage->connection, "more");
    pause_ms(DELIVERY_MS);
    announce();
}

static void read_twice_at_most(struct stage *stage) {
    read_short_then_get_more(stage);
    ssize_t got = read_plenty(stage->connection);
    CHECK_EQUAL(got < 0 && errno == EAGAIN ? read_plenty(stage->connection) : got, 4);
}

static void wait_after_refusal(struct stage *stage) {
    struct watch watch = read_short_then_get_more(stage);
    if (read_plenty(stage->connection) == 4)
        return;
    CHECK_EQUAL(watch_wait(&watch, 0), POLLIN);
    CHECK_EQUAL(read_plenty(stage->connection), 4);
}

enum news { BY_OWN_SET, BY_OTHER_WAIT, BY_FIONREAD, BY_PEEK, BY_BLOCKING };

/* Once the program has been told of input, or would sleep for it, a read must find it. */
static void read_after_news(struct stage *stage) {
    struct watch watch = read_short_then_get_more(stage);
    char byte = 0;
    if (stage->variant == BY_OWN_SET)
        CHECK_EQUAL(watch_wait(&watch, 0), POLLIN);
    else if (stage->variant == BY_OTHER_WAIT)
        CHECK_EQUAL(wait_once(BY_POLL, stage->connection, POLLIN, 0), POLLIN);
    else if (stage->variant == BY_FIONREAD)
        CHECK_EQUAL(queue_length(stage->connection, FIONREAD), 4);
    else if (stage->variant == BY_PEEK)
        CHECK_EQUAL(recv(stage->connection, &byte, 1, MSG_PEEK), 1);
    else
        set_nonblocking(stage->connection, false);
    CHECK_EQUAL(read_plenty(stage->connection), 4);
}

#define AFTER_SHORT_READ(name, server, news) \
    SCENARIO(name, server, send_more_after_short_read, .variant = (news))

AFTER_SHORT_READ(input_found_by_second_read, read_twice_at_most, 0)
AFTER_SHORT_READ(input_found_by_next_wait, wait_after_refusal, 0)
AFTER_SHORT_READ(input_found_after_epoll, read_after_news, BY_OWN_SET)
AFTER_SHORT_READ(input_found_after_poll, read_after_news, BY_OTHER_WAIT)
AFTER_SHORT_READ(input_found_after_fionread, read_after_news, BY_FIONREAD)
AFTER_SHORT_READ(input_found_after_peek, read_after_news, BY_PEEK)
AFTER_SHORT_READ(input_found_by_blocking_read, read_after_news, BY_BLOCKING)

/* It never waits again, and the peer asks only once it has the last reply. */
static void serve_by_polling(struct stage *stage) {
    warm_up_reads(stage->connection, POLLIN);
    for (int round = 0; round < ROUNDS; round++) {
        COMPUTE_UNTIL(read_plenty(stage->connection) == 3);
        send_text(stage->connection, "reply");
        announce();
    }
}

static void request_twice_over(struct stage *stage) {
    request_in_turns(stage->connection);
    request_in_turns(stage->connection);
}

SCENARIO(reader_that_polls, serve_by_polling, request_twice_over)

/* In each of these a read is short although the socket has more to tell, and the wait said so. */
static void read_past_event(struct stage *stage) {
    int event = stage->variant;
    struct watch watch = warm_up_reads(stage->connection, POLLIN | POLLRDHUP | POLLPRI);
    await_announcement();
    CHECK(watch_wait(&watch, PATIENCE_MS) & event);
    CHECK_EQUAL(read_plenty(stage->connection), 3);
    if (event == POLLERR)
        CHECK_FAILS(read_plenty(stage->connection), ECONNRESET);
    else
        CHECK_EQUAL(read_plenty(stage->connection), event == POLLPRI ? 4 : 0);
}

static void send_with_event(struct stage *stage) {
    request_in_turns(stage->connection);
    send_text(stage->connection, "ask");
    if (stage->variant == POLLRDHUP) {
        MUST(shutdown(stage->connection, SHUT_WR));
    } else if (stage->variant == POLLERR) {
        close_with_reset(stage->connection);
    } else {
        CHECK_EQUAL(send(stage->connection, "!", 1, MSG_OOB), 1);
        send_text(stage->connection, "more");
    }
    pause_ms(DELIVERY_MS);
    announce();
}

SCENARIO(short_read_before_fin, read_past_event, send_with_event, .variant = POLLRDHUP)
SCENARIO(short_read_before_reset, read_past_event, send_with_event, .variant = POLLERR)
SCENARIO(short_read_before_urgent_byte, read_past_event, send_with_event, .variant = POLLPRI)

/* The wait reported input only, and no second edge will come for the FIN. */
static void read_to_end_after_one_edge(struct stage *stage) {
    struct watch level = warm_up_reads(stage->connection, POLLIN);
    struct epoll_event edge = {.events = EPOLLIN | EPOLLET};
    MUST(epoll_ctl(level.epoll, EPOLL_CTL_MOD, stage->connection, &edge));
    await_announcement();
    CHECK_EQUAL(epoll_wait(level.epoll, &edge, 1, PATIENCE_MS), 1);
    CHECK_EQUAL(read_plenty(stage->connection), 3);
    expect_end(stage->connection);
}

SCENARIO(short_read_after_only_edge, read_to_end_after_one_edge, send_with_event,
         .variant = POLLRDHUP)
