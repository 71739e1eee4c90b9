/* Segments in a program with threads, and Ferry being switched off under one. */
#include "api/segments.h"
#include "support/board.h"
#include "support/channels.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/threads.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define WRITERS 8
#define LINES 300
#define LINE 100

static struct window window;
static atomic_int step;

static void *linger_in_segment(void *unused) {
    step = 1;
    COMPUTE_UNTIL(step == 2);
    FLUSH();
    return unused;
}

static void *record_and_linger(void *unused) {
    ferry_batch_start();
    send_text(window.file, "a");
    return linger_in_segment(unused);
}

static pthread_t start_recorder(void) {
    window = window_open("file");
    pthread_t thread = start_thread(record_and_linger, NULL);
    SLEEP_UNTIL(step == 1);
    return thread;
}

static void end_recorder(pthread_t thread) {
    step = 2;
    join_thread(thread);
}

SOLO_SCENARIO(segment_belongs_to_its_thread) {
    pthread_t thread = start_recorder();
    FLUSH();
    expect_view(&window, "a", "");
    CHECK_EQUAL(pwrite(window.file, "b", 1, 1), 1);
    CHECK_EQUAL(window.view[1], 'b');
    end_recorder(thread);
    expect_view(&window, "ab", "ab");
}

enum closer { BY_CLOSE, BY_DUP2, BY_CLOSE_RANGE };

static void replace_recorded_descriptor(struct stage *stage) {
    struct channel next = channel_open(TO_FILE, -1);
    pthread_t thread = start_recorder();
    if (stage->variant == BY_CLOSE)
        MUST(close(window.file));
    else if (stage->variant == BY_CLOSE_RANGE)
        MUST(close_range(window.file, window.file, 0));
    MUST(dup2(next.writer, window.file));
    end_recorder(thread);
    expect_view(&window, "a", "a");
    expect_end(next.reader);
}

SCENARIO(segment_other_thread_close, replace_recorded_descriptor, stand_by, .variant = BY_CLOSE)
SCENARIO(segment_other_thread_dup2, replace_recorded_descriptor, stand_by, .variant = BY_DUP2)
SCENARIO(segment_other_thread_close_range, replace_recorded_descriptor, stand_by,
         .variant = BY_CLOSE_RANGE)

static struct channel shared;

static void *record_close_and_linger(void *unused) {
    ferry_batch_start();
    MUST(close(shared.writer));
    return linger_in_segment(unused);
}

SOLO_SCENARIO(segment_other_thread_fork) {
    shared = channel_open(TO_PIPE, -1);
    pthread_t thread = start_thread(record_close_and_linger, NULL);
    SLEEP_UNTIL(step == 1);
    pid_t child = MUST(fork());
    if (child == 0)
        _exit(fcntl(shared.writer, F_GETFD) >= 0);
    expect_child_end(child, 0);
    end_recorder(thread);
}

/* The kernel frees the number at once, but the close returns only when the reader has gone. */
static void *close_slowly(void *unused) {
    const struct linger patience = {.l_onoff = 1, .l_linger = PATIENCE_MS / 1000};
    MUST(setsockopt(shared.writer, SOL_SOCKET, SO_LINGER, &patience, sizeof patience));
    ferry_batch_start();
    for (long offset = 0; send_records(shared.writer, &offset, 4096, MSG_DONTWAIT) > 0;)
        continue;
    MUST(close(shared.writer));
    FLUSH();
    return unused;
}

SOLO_SCENARIO(segment_number_reused_during_close) {
    shared = channel_open(TO_OUTGOING, stage->listener);
    pthread_t thread = start_thread(close_slowly, NULL);
    SLEEP_UNTIL(fcntl(shared.writer, F_GETFD) < 0);
    struct channel datagrams = channel_open(TO_UDP, -1);
    CHECK_EQUAL(datagrams.writer, shared.writer);
    ferry_batch_start();
    send_text(datagrams.writer, "a");
    send_text(datagrams.writer, "b");
    FLUSH();
    CHECK_EQUAL(recv(datagrams.reader, (char[2]){0}, 2, 0), 1);
    MUST(close(shared.reader));
    join_thread(thread);
}

static void *write_lines(void *argument) {
    char line[LINE];
    for (int i = 0; i < LINES; i++) {
        if (i % 50 == 0)
            ferry_batch_start();
        line[0] = (char)(long)argument;
        fill_records(line + 1, i * (LINE - 1L), LINE - 1);
        CHECK_EQUAL(write(shared.writer, line, LINE), LINE);
        if (i % 50 == 49)
            FLUSH();
    }
    return NULL;
}

/* Each line stays whole, and each writer's lines in order. */
static void share_a_descriptor(struct stage *stage) {
    shared = channel_open(stage->variant, -1);
    pthread_t threads[WRITERS];
    for (long i = 0; i < WRITERS; i++)
        threads[i] = start_thread(write_lines, (void *)i);
    long counts[WRITERS] = {0};
    for (int i = 0; i < WRITERS * LINES; i++) {
        char line[LINE];
        if (stage->variant == TO_APPEND)
            SLEEP_UNTIL(pread(shared.reader, line, LINE, (long)i * LINE) == LINE);
        read_exactly(shared.reader, line, LINE);
        unsigned char writer = line[0];
        CHECK(writer < WRITERS);
        check_records(line + 1, counts[writer]++ * (LINE - 1), LINE - 1);
    }
    for (int i = 0; i < WRITERS; i++)
        join_thread(threads[i]);
}

SCENARIO(segment_threads_share_a_pipe, share_a_descriptor, stand_by, .variant = TO_PIPE)
SCENARIO(segment_threads_share_a_log, share_a_descriptor, stand_by, .variant = TO_APPEND)

static void *record_across_switches(void *unused) {
    ferry_batch_start();
    send_text(window.file, "a");
    step = 1;
    COMPUTE_UNTIL(step == 2);
    send_text(window.file, "b");
    expect_view(&window, "ab", "ab");
    step = 3;
    SLEEP_UNTIL(step == 4);
    send_text(window.file, "c");
    expect_view(&window, "abc", "ab");
    FLUSH();
    return unused;
}

/* The test switches Ferry off at the first visit, and on at the second. */
SOLO_SCENARIO(segment_off_and_on) {
    window = window_open("file");
    pthread_t thread = start_thread(record_across_switches, NULL);
    SLEEP_UNTIL(step == 1);
    await_visit();
    step = 2;
    SLEEP_UNTIL(step == 3);
    await_visit();
    step = 4;
    join_thread(thread);
    expect_view(&window, "abc", "abc");
}

#define ROUNDS 200

static int listener;
static atomic_int connected;
static atomic_int finished;

static void *reply_in_segments_or_not(void *unused) {
    struct channel channel = channel_open(TO_ACCEPTED, listener);
    connected++;
    for (long round = 0, offset = 0; round < ROUNDS; round++) {
        long start = offset;
        if (round % 3)
            ferry_batch_start();
        for (int i = 0; i <= round % 20; i++)
            CHECK_EQUAL(send_records(channel.writer, &offset, 1200, 0), 1200);
        if (round % 3)
            FLUSH();
        expect_records(channel.reader, start, offset, false);
    }
    finished++;
    return unused;
}

/* Each fork and each setuid stops everything that Ferry has under way. */
SOLO_SCENARIO(segment_replies_among_forks) {
    listener = stage->listener;
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        threads[i] = start_thread(reply_in_segments_or_not, NULL);
        SLEEP_UNTIL(connected > i); /* so that each accepts its own connection */
    }
    for (; finished < WRITERS; pause_ms(5)) {
        pid_t child = MUST(fork());
        if (child == 0)
            _exit(0);
        expect_child_end(child, 0);
        MUST(setuid(getuid()));
    }
    for (int i = 0; i < WRITERS; i++)
        join_thread(threads[i]);
}
