/* A file that shrinks or grows while it is being sent. */
#include "files/page.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/threads.h"

#include <sys/param.h>
#include <sys/sendfile.h>

#define FULL_SIZE 10000
#define RACING_REPLIES 3000

static int open_and_send_head(int connection) {
    int file = open_page();
    send_text(connection, "head");
    return file;
}

/* The peer cannot know how many bytes to expect, so the board tells it. */
static long send_body(int connection, int file, long size) {
    long sent = MUST(sendfile(connection, file, NULL, size));
    MUST(close(file));
    board->value = sent;
    announce();
    return sent;
}

static void expect_reply(int connection) {
    await_announcement();
    expect_text(connection, "head");
    expect_records(connection, 0, board->value, false);
    send_text(connection, "?");
}

static long reply_whole(int connection) {
    long sent = send_body(connection, open_and_send_head(connection), FULL_SIZE);
    expect_text(connection, "?");
    return sent;
}

static void resize(int file, long size) {
    static char records[2 * FULL_SIZE];
    fill_records(records, 0, size);
    MUST(ftruncate(file, size));
    CHECK_EQUAL(pwrite(file, records, size, 0), size);
}

/* Within the last memory page, on a page's edge, to nothing, and beyond the old end. */
static const long new_sizes[] = {FULL_SIZE - 1, 4096, 100, 0, FULL_SIZE + 1, FULL_SIZE + 5000};

static void resize_in_mid_reply(struct stage *stage) {
    int writer = create_records_file(PAGE, 0);
    for (int i = 0; i < COUNT_OF(new_sizes); i++) {
        resize(writer, FULL_SIZE);
        for (int look = 0; look < WARM_UP_LOOKS; look++)
            CHECK_EQUAL(reply_whole(stage->connection), FULL_SIZE);
        int file = open_and_send_head(stage->connection);
        resize(writer, new_sizes[i]);
        CHECK_EQUAL(send_body(stage->connection, file, MAX(FULL_SIZE, new_sizes[i])), new_sizes[i]);
        expect_text(stage->connection, "?");
    }
}

static void expect_resized_replies(struct stage *stage) {
    for (int i = 0; i < COUNT_OF(new_sizes) * (WARM_UP_LOOKS + 1); i++)
        expect_reply(stage->connection);
}

SCENARIO(resized_in_mid_reply, resize_in_mid_reply, expect_resized_replies)

static void reply_during_truncations(struct stage *stage) {
    MUST(close(create_records_file(PAGE, FULL_SIZE)));
    for (int i = 0; i < WARM_UP_LOOKS + RACING_REPLIES; i++)
        CHECK_BETWEEN(reply_whole(stage->connection), 0, FULL_SIZE);
}

static atomic_bool replies_over;

/* Only to nothing: a cut within a page zeroes bytes that sendfile has passed on, even natively. */
static void *keep_truncating(void *unused) {
    int writer = MUST(open(PAGE, O_WRONLY));
    static char records[FULL_SIZE];
    fill_records(records, 0, sizeof records);
    for (; !replies_over; pause_us(2000)) {
        MUST(ftruncate(writer, 0));
        CHECK_EQUAL(pwrite(writer, records, sizeof records, 0), sizeof records);
    }
    return unused;
}

static void truncate_during_replies(struct stage *stage) {
    for (int i = 0; i < WARM_UP_LOOKS; i++)
        expect_reply(stage->connection);
    pthread_t thread = start_thread(keep_truncating, NULL);
    for (int i = 0; i < RACING_REPLIES; i++)
        expect_reply(stage->connection);
    replies_over = true;
    join_thread(thread);
}

SCENARIO(truncated_at_any_moment, reply_during_truncations, truncate_during_replies)
