/* Sends that are larger than the socket's buffer. */
#include "pairs.h"
#include "steps.h"
#include "support/records.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

#define LARGE 200000
#define PIECES 300

enum way { BY_WRITE, BY_SEND, BY_WRITEV, BY_SENDMSG, WAY_COUNT };

static char records[LARGE];

/* Of uneven sizes, and some empty. */
static void cut_records(struct iovec *pieces) {
    size_t offset = 0;
    for (int i = 0; i < PIECES; i++) {
        size_t length = i == PIECES - 1 ? LARGE - offset : (size_t)(i % 7) * 173;
        pieces[i] = (struct iovec){records + offset, length};
        offset += length;
    }
}

static long send_all(int socket, enum way way) {
    if (way == BY_WRITE)
        return write(socket, records, LARGE);
    if (way == BY_SEND)
        return send(socket, records, LARGE, 0);
    struct iovec pieces[PIECES];
    struct iovec untouched[PIECES];
    cut_records(pieces);
    cut_records(untouched);
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = PIECES};
    long sent = way == BY_WRITEV ? writev(socket, pieces, PIECES) : sendmsg(socket, &message, 0);
    CHECK_EQUAL(memcmp(pieces, untouched, sizeof pieces), 0);
    return sent;
}

static struct pair narrow_pair(struct stage *stage) {
    fill_records(records, 0, LARGE);
    stage->narrow = true;
    return tcp_pair(stage);
}

static void for_each_way(struct stage *stage, void (*check)(struct pair, enum way)) {
    for (enum way way = 0; way < WAY_COUNT; way++) {
        if (way)
            checkpoint();
        check(narrow_pair(stage), way);
    }
}

/* SEND_SCENARIO(name) { code }, which is run for each `way` with a new narrow `pair`. */
#define SEND_SCENARIO(title)                                   \
    static void title##_check(struct pair pair, enum way way); \
    THREAD_SCENARIO(title) {                                   \
        for_each_way(stage, title##_check);                    \
    }                                                          \
    static void title##_check(struct pair pair, enum way way)

static void read_slowly_and_answer(int socket) {
    expect_records(socket, 0, LARGE, true);
    say_hello(socket);
}

SEND_SCENARIO(large_send_reaches_a_slow_peer) {
    later(read_slowly_and_answer, pair.far);
    CHECK_EQUAL(send_all(pair.near, way), LARGE);
    expect_text(pair.near, "hello");
}

SEND_SCENARIO(large_send_beside_a_receive) {
    pthread_t receiver = start_thread(expect_hello, &pair.near);
    later(read_slowly_and_answer, pair.far);
    CHECK_EQUAL(send_all(pair.near, way), LARGE);
    join_thread(receiver);
}

static void expect_exact_part(struct pair pair, long sent) {
    CHECK_BETWEEN(sent, 1, LARGE - 1);
    MUST(close(pair.near));
    expect_records(pair.far, 0, sent, false);
    expect_end(pair.far);
}

SEND_SCENARIO(large_send_is_interrupted) {
    count_signal(SIGUSR1, SA_RESTART);
    later(interrupt, gettid());
    expect_exact_part(pair, send_all(pair.near, way));
}

SEND_SCENARIO(large_send_times_out) {
    set_time_limit(pair.near, SO_SNDTIMEO, SHORT_MS);
    expect_exact_part(pair, send_all(pair.near, way));
}

/* The count comes first, then the error, and only then the signal. */
SEND_SCENARIO(large_send_is_reset) {
    count_signal(SIGPIPE, 0);
    signals_here = 0;
    later(close_with_reset, pair.far);
    CHECK_BETWEEN(send_all(pair.near, way), 1, LARGE - 1);
    CHECK_FAILS(send_all(pair.near, way), ECONNRESET);
    CHECK_EQUAL(signals_here, 0);
    CHECK_FAILS(send_all(pair.near, way), EPIPE);
    CHECK_EQUAL(signals_here, 1);
}

static int sender_number;

static void replace_sender_and_read(int far) {
    struct pair other = unix_pair(SOCK_STREAM);
    MUST(dup2(other.near, sender_number));
    expect_records(far, 0, LARGE, false);
    expect_end(far);
    CHECK_FAILS(recv(other.far, &(char){0}, 1, MSG_DONTWAIT), EAGAIN);
    say_hello(other.far);
}

SEND_SCENARIO(large_send_outlives_its_descriptor) {
    sender_number = pair.near;
    later(replace_sender_and_read, pair.far);
    CHECK_EQUAL(send_all(pair.near, way), LARGE);
    expect_text(pair.near, "hello");
}

static void replace_sender_once_at_home(int far) {
    rest_ms(4 * LONG_MS); /* its patience starts again while bytes still move */
    replace_sender_and_read(far);
}

THREAD_SCENARIO(long_send_outlives_its_descriptor) {
    struct pair pair = narrow_pair(stage);
    sender_number = pair.near;
    later(replace_sender_once_at_home, pair.far);
    CHECK_EQUAL(send_all(pair.near, BY_SEND), LARGE);
    expect_text(pair.near, "hello");
}

#define SIPS 25

static void read_in_sips(int socket) {
    for (long offset = 0; offset < LARGE; offset += LARGE / SIPS, rest_ms(SHORT_MS))
        expect_records(socket, offset, offset + (LARGE / SIPS), false);
}

/* Unlike TCP's, its limit starts again whenever the send gets further. */
THREAD_SCENARIO(unix_send_outlasts_its_time_limit) {
    struct pair pair = unix_pair(SOCK_STREAM);
    fill_records(records, 0, LARGE);
    set_option(pair.near, SOL_SOCKET, SO_SNDBUF, NARROW_BUFFER);
    set_time_limit(pair.near, SO_SNDTIMEO, SIPS * SHORT_MS * 2 / 3);
    later(read_in_sips, pair.far);
    CHECK_EQUAL(send_all(pair.near, BY_SEND), LARGE);
}

static char endless[32 << 20];
static size_t wanted;

static void *read_some_and_reset(void *socket) {
    static char bin[1 << 20];
    for (size_t got = 0; got < wanted;)
        got += MUST(read(*(int *)socket, bin, sizeof bin));
    close_with_reset(*(int *)socket);
    return NULL;
}

/* The reset comes while the send is moving, not while it is blocked. */
THREAD_SCENARIO(cut_send_leaves_its_error) {
    for (int round = 0; round < 100; round++) {
        struct pair pair = tcp_pair(stage);
        wanted = (1 << 20) + (round * 40000);
        pthread_t reader = start_thread(read_some_and_reset, &pair.far);
        CHECK_BETWEEN(send(pair.near, endless, sizeof endless, 0), wanted, sizeof endless - 1);
        CHECK_FAILS(read(pair.near, &(char){0}, 1), ECONNRESET);
        join_thread(reader);
        MUST(close(pair.near));
    }
}

static void send_to_nobody(int) {
    for (int round = 1; round <= 20; round++) {
        struct pair pair = unix_pair(SOCK_STREAM);
        MUST(close(pair.far));
        CHECK_FAILS(send(pair.near, "!", 1, MSG_NOSIGNAL), EPIPE);
        CHECK_FAILS(write(pair.near, "!", 1), EPIPE);
        CHECK_EQUAL(signals_here, round);
        MUST(close(pair.near));
    }
}

SOLO_SCENARIO(sigpipe_goes_to_the_sender) {
    count_signal(SIGPIPE, 0);
    run_threads(4, send_to_nobody);
    CHECK_EQUAL(signals_here, 0);
}

THREAD_SCENARIO(blocked_sigpipe_waits_for_the_sender) {
    count_signal(SIGPIPE, 0);
    set_blocked(SIGPIPE, true);
    int ends[2];
    MUST(pipe2(ends, O_NONBLOCK));
    MUST(close(ends[0]));
    CHECK_FAILS(write(ends[1], "!", 1), EPIPE);
    set_blocked(SIGPIPE, false);
    CHECK_EQUAL(signals_here, 1);

    set_blocked(SIGPIPE, true);
    MUST(shutdown(stage->other, SHUT_WR));
    CHECK_FAILS(write(stage->other, "!", 1), EPIPE);
    CHECK_EQUAL(signals_here, 1);
    set_blocked(SIGPIPE, false);
    CHECK_EQUAL(signals_here, 2);
}

static void write_after_shutdown(struct stage *stage) {
    CHECK(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    MUST(shutdown(stage->other, SHUT_WR));
    FAIL("the write gave %zd", write(stage->other, "!", 1));
}

SCENARIO(sigpipe_ends_the_process, write_after_shutdown, stand_by, .in_child = true,
         .killed_by = SIGPIPE)
