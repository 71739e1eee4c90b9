/* The order of posted calls, and calls that block. */
#include "api/affinity.h"
#include "api/posts.h"
#include "support/channels.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/threads.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#define PIECE 1000
#define PIECES 200
#define MANY_BLOCKED 100

/* The writes fill the socket and block, and the close must wait for them all. */
static void post_stream(struct stage *stage) {
    static char stream[PIECES * PIECE];
    struct ferry_entry *entries[PIECES];
    fill_records(stream, 0, sizeof stream);
    for (int i = 0; i < PIECES; i++)
        entries[i] = POST(SYS_write, stage->connection, (long)&stream[i * PIECE], PIECE);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_close, stage->connection), 0);
    for (int i = 0; i < PIECES; i++)
        CHECK_EQUAL(collect_entry(entries[i]), PIECE);
}

static void read_stream_slowly(struct stage *stage) {
    pause_ms(20);
    expect_records(stage->connection, 0, PIECES * PIECE, true);
    expect_end(stage->connection);
}

SCENARIO(async_writes_keep_order, post_stream, read_stream_slowly, .narrow = true)

SOLO_SCENARIO(async_reads_keep_order) {
    char stream[PIECES];
    struct ferry_entry *entries[PIECES];
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    for (int i = 0; i < PIECES; i++)
        entries[i] = POST(SYS_read, ends[0], (long)&stream[i], 1);
    for (long sent = 0; sent < PIECES; pause_ms(3))
        MUST(send_records(ends[1], &sent, PIECES / 10, 0));
    for (int i = 0; i < PIECES; i++)
        CHECK_EQUAL(collect_entry(entries[i]), 1);
    check_records(stream, 0, PIECES);
}

SOLO_SCENARIO(async_write_passes_blocked_read) {
    char reply[5];
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    struct ferry_entry *reading = POST(SYS_read, ends[0], (long)reply, sizeof reply);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_write, ends[0], (long)"ask", 3), 3);
    expect_text(ends[1], "ask");
    send_text(ends[1], "reply");
    CHECK_EQUAL(collect_entry(reading), sizeof reply);
}

/* The sendfile has to wait for its socket, and so the close of its file must wait too. */
SOLO_SCENARIO(async_order_on_second_descriptor) {
    struct channel channel = channel_open(TO_UNIX, -1);
    int file = create_records_file("file", PIECE);
    int ends[2];
    MUST(pipe(ends));
    struct ferry_entry *splicing = POST(SYS_splice, ends[0], 0, channel.writer, 0, 5);
    struct ferry_entry *sending = POST(SYS_sendfile, channel.writer, file, 0, PIECE);
    struct ferry_entry *closing = POST(SYS_close, file);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getpid), getpid());
    CHECK_EQUAL(ferry_async_test(closing), 0);
    send_text(ends[1], "first");
    expect_text(channel.reader, "first");
    expect_records(channel.reader, 0, PIECE, false);
    CHECK_EQUAL(collect_entry(splicing), 5);
    CHECK_EQUAL(collect_entry(sending), PIECE);
    CHECK_EQUAL(collect_entry(closing), 0);
}

/* Each read is posted ahead of the write that will feed it. */
static void *feed_own_reads(void *unused) {
    enum { MOST = 32 };
    struct channel pipe = channel_open(TO_PIPE, -1);
    for (int count = 1; count <= MOST; count++) {
        char input[MOST];
        char output[MOST];
        struct ferry_entry *entries[2 * MOST];
        fill_records(output, count, count);
        for (int i = 0; i < count; i++)
            entries[i] = POST(SYS_read, pipe.reader, (long)&input[i], 1);
        for (int i = 0; i < count; i++)
            entries[count + i] = POST(SYS_write, pipe.writer, (long)&output[i], 1);
        for (int i = 0; i < 2 * count; i++)
            CHECK_EQUAL(collect_entry(entries[i]), 1);
        check_records(input, count, count);
    }
    return unused;
}

SOLO_SCENARIO(async_many_threads_block) {
    start_and_join(4, feed_own_reads);
}

static void pass_blocked_calls(struct stage *stage) {
    struct blocked_call calls[MANY_BLOCKED];
    int count = stage->variant;
    for (int i = 0; i < count; i++)
        block_call(&calls[i]);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getpid), getpid());
    CHECK(count_syscall_threads() > count);
    expect_idle_process();
    for (int i = count - 1; i >= 0; i--) {
        CHECK_EQUAL(ferry_async_test(calls[i].entry), 0);
        release_call(&calls[i]);
        collect_released_call(&calls[i]);
    }
    SLEEP_UNTIL((post_load(1), count_syscall_threads() < MANY_BLOCKED / 2));
}

SCENARIO(async_one_blocked, pass_blocked_calls, stand_by, .variant = 1)
SCENARIO(async_many_blocked, pass_blocked_calls, stand_by, .variant = MANY_BLOCKED)

static volatile sig_atomic_t alarms;

static void count_alarm(int number) {
    (void)number;
    CHECK_EQUAL(gettid(), getpid());
    alarms++;
}

SOLO_SCENARIO(async_signals_interrupt_nothing) {
    MUST(sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_alarm}, NULL));
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL));
    struct timespec time = timespec_of_us(50000);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_nanosleep, (long)&time), 0);
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
    CHECK(alarms > 0);
}

/* Under `ferry run`, the reply's head may be held when its body is posted. */
static void post_after_plain_write(struct stage *stage) {
    for (int round = 0; round < PIECES; round++) {
        send_text(stage->connection, "head");
        CHECK_EQUAL(POST_AND_COLLECT(SYS_write, stage->connection, (long)"body", 4), 4);
        send_text(stage->connection, "tail");
        expect_text(stage->connection, "next");
    }
}

static void expect_whole_replies(struct stage *stage) {
    for (int round = 0; round < PIECES; round++) {
        expect_text(stage->connection, "headbodytail");
        send_text(stage->connection, "next");
    }
}

SCENARIO(async_among_plain_writes, post_after_plain_write, expect_whole_replies)
