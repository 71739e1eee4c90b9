/* Corked output leaves when the kernel would send it: no sooner, and no later. */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* The kernel's timer opens a cork after 200 ms, so a slower round proves nothing and is redone. */
#define CONCLUSIVE_MS 150
#define MOST_ROUNDS 60
#define VERDICT_REACHED (-1)

enum corking { BY_CORK, BY_CORK_THEN_NODELAY, BY_MSG_MORE };

static void start_round(const struct stage *stage) {
    /* An acknowledgement of earlier output would push MSG_MORE's. */
    SLEEP_UNTIL(queue_length(stage->connection, SIOCOUTQ) == 0);
    board->value = now_ms();
}

static void send_corked(const struct stage *stage) {
    start_round(stage);
    int flags = stage->variant == BY_MSG_MORE ? MSG_MORE : 0;
    if (!flags)
        set_cork(stage->connection, true);
    CHECK_EQUAL(send(stage->connection, "cor", 3, flags), 3);
    CHECK_EQUAL(send(stage->connection, "ked", 3, flags), 3);
}

static void release(const struct stage *stage) {
    send_text(stage->connection, "!");
    if (stage->variant == BY_CORK)
        set_cork(stage->connection, false);
    else if (stage->variant == BY_CORK_THEN_NODELAY)
        set_option(stage->connection, IPPROTO_TCP, TCP_NODELAY, 1);
}

static void cork_across_wait(struct stage *stage) {
    while (board->value != VERDICT_REACHED) {
        send_corked(stage);
        pause_ms(30);
        announce();
        await_announcement();
        release(stage);
        compute_until_announcement();
    }
}

static void expect_nothing_before_release(struct stage *stage) {
    for (int round = 0; board->value != VERDICT_REACHED; round++) {
        CHECK(round < MOST_ROUNDS);
        await_announcement();
        int early_bytes = queue_length(stage->connection, FIONREAD);
        CHECK(early_bytes == 0 || now_ms() - board->value >= CONCLUSIVE_MS);
        announce();
        expect_text(stage->connection, "corked!");
        if (now_ms() - board->value < CONCLUSIVE_MS)
            board->value = VERDICT_REACHED;
        announce();
    }
}

SCENARIO(cork_until_uncork, cork_across_wait, expect_nothing_before_release, .variant = BY_CORK)
SCENARIO(cork_until_nodelay, cork_across_wait, expect_nothing_before_release,
         .variant = BY_CORK_THEN_NODELAY)
SCENARIO(msg_more_until_plain_send, cork_across_wait, expect_nothing_before_release,
         .variant = BY_MSG_MORE)

static void never_release(struct stage *stage) {
    send_corked(stage);
    compute_until_announcement();
}

static void expect_release_by_timer(struct stage *stage) {
    expect_text(stage->connection, "corked");
    CHECK(now_ms() - board->value >= CONCLUSIVE_MS);
    announce();
}

SCENARIO(cork_until_timer, never_release, expect_release_by_timer, .variant = BY_CORK)
SCENARIO(msg_more_until_timer, never_release, expect_release_by_timer, .variant = BY_MSG_MORE)

static void send_plain_then_more(struct stage *stage) {
    while (board->value != VERDICT_REACHED) {
        start_round(stage);
        send_text(stage->connection, "plain");
        CHECK_EQUAL(send(stage->connection, "more", 4, MSG_MORE), 4);
        await_announcement();
        release(stage);
        await_announcement();
    }
}

static void expect_plain_before_timer(struct stage *stage) {
    for (int round = 0; board->value != VERDICT_REACHED; round++) {
        CHECK(round < MOST_ROUNDS);
        expect_text(stage->connection, "plain");
        bool was_prompt = now_ms() - board->value < CONCLUSIVE_MS;
        announce();
        expect_text(stage->connection, "more!");
        if (was_prompt)
            board->value = VERDICT_REACHED;
        announce();
    }
}

SCENARIO(plain_send_before_msg_more, send_plain_then_more, expect_plain_before_timer,
         .variant = BY_MSG_MORE)

#define SHORT_CONNECTIONS 100

static void close_while_corked(struct stage *stage) {
    for (int i = 0; i < SHORT_CONNECTIONS; i++) {
        int connection = accept_connection(stage->listener, false);
        set_cork(connection, true);
        send_text(connection, "head ");
        send_text(connection, "body");
        MUST(close(connection));
    }
}

static void expect_whole_replies(struct stage *stage) {
    for (int i = 0; i < SHORT_CONNECTIONS; i++) {
        int connection = connect_to_board_port(stage->narrow);
        expect_text_and_end(connection, "head body");
        MUST(close(connection));
    }
}

SCENARIO(cork_until_close, close_while_corked, expect_whole_replies)
