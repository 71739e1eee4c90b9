/* Readers that are slow or absent, and signals meanwhile. */
#include "api/segments.h"
#include "support/channels.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/threads.h"
#include "support/watch.h"

#include <pty.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#define PIECE 500
#define BUFFER 32768
#define STREAM (600L * PIECE)
#define MORE_THAN_ANY_BUFFER (8L << 20)

static struct channel open_small_channel(const struct stage *stage) {
    struct channel channel = channel_open(stage->variant, stage->listener);
    if (stage->variant != TO_PIPE)
        set_option(channel.writer, SOL_SOCKET, SO_SNDBUF, BUFFER);
    return channel;
}

static bool write_piece(int writer, long *offset) {
    char piece[PIECE];
    size_t length = PIECE - (*offset % PIECE);
    fill_records(piece, *offset, length);
    ssize_t written = write(writer, piece, length);
    CHECK(written > 0 || errno == EAGAIN);
    *offset += written > 0 ? written : 0;
    return written > 0;
}

/* Nobody reads before the flush returns, so it may not have promised more than fits. */
static long write_until_full(int writer, int its_copy) {
    set_nonblocking(writer, true);
    long offset = 0;
    alarm(PATIENCE_MS / 1000);
    ferry_batch_start();
    while (write_piece(offset / PIECE % 2 ? writer : its_copy, &offset))
        CHECK(offset < MORE_THAN_ANY_BUFFER);
    FLUSH();
    alarm(0);
    return offset;
}

static void write_to_absent_reader(struct stage *stage) {
    struct channel channel = open_small_channel(stage);
    long length = write_until_full(channel.writer, channel.writer);
    MUST(close(channel.writer));
    expect_records(channel.reader, 0, length, false);
    expect_end(channel.reader);
}

static void *read_slowly(void *argument) {
    const struct channel *channel = argument;
    expect_records(channel->reader, 0, STREAM, true);
    expect_end(channel->reader);
    return NULL;
}

static void write_stream(const struct stage *stage, bool nonblocking) {
    struct channel channel = open_small_channel(stage);
    set_nonblocking(channel.writer, nonblocking);
    pthread_t reader = start_thread(read_slowly, &channel);
    ferry_batch_start();
    for (long offset = 0; offset < STREAM;) {
        if (!write_piece(channel.writer, &offset))
            CHECK(nonblocking && wait_once(BY_POLL, channel.writer, POLLOUT, PATIENCE_MS));
    }
    MUST(close(channel.writer));
    FLUSH();
    join_thread(reader);
}

static void write_to_slow_reader(struct stage *stage) {
    write_stream(stage, true);
}

static volatile sig_atomic_t alarms;
static struct channel alarm_log;

static void log_alarm(int number) {
    (void)number;
    int error = errno;
    if (gettid() == getpid()) {
        send_text(alarm_log.writer, "!");
        alarms++;
    }
    errno = error;
}

/* The handler's own write joins the segment that it interrupts. */
static void block_under_signals(struct stage *stage) {
    alarm_log = channel_open(TO_FILE, -1);
    struct sigaction action = {.sa_handler = log_alarm, .sa_flags = SA_RESTART};
    MUST(sigaction(SIGALRM, &action, NULL));
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL));
    write_stream(stage, false);
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
    CHECK(alarms > 0);
    CHECK_EQUAL(lseek(alarm_log.reader, 0, SEEK_END), alarms);
}

#define PRESSURE_ON(name, kind)                                                                 \
    SCENARIO(segment_absent_reader_##name, write_to_absent_reader, stand_by, .variant = (kind)) \
    SCENARIO(segment_slow_reader_##name, write_to_slow_reader, stand_by, .variant = (kind))     \
    SCENARIO(segment_signals_##name, block_under_signals, stand_by, .variant = (kind))

PRESSURE_ON(pipe, TO_PIPE)
PRESSURE_ON(accepted, TO_ACCEPTED)
PRESSURE_ON(outgoing, TO_OUTGOING)
PRESSURE_ON(unix, TO_UNIX)

/* The room that one descriptor has used is not there for its copy. */
SOLO_SCENARIO(segment_absent_reader_of_two_descriptors) {
    struct channel channel = channel_open(TO_PIPE, -1);
    long length = write_until_full(channel.writer, MUST(dup(channel.writer)));
    expect_records(channel.reader, 0, length, false);
}

static void expect_push_back(int writer) {
    CHECK(write_until_full(writer, writer) > 0);
}

/* Their room cannot be known, so nothing may be promised. */
SOLO_SCENARIO(segment_absent_reader_of_messages) {
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
    expect_push_back(ends[0]);
    MUST(openpty(&ends[1], &ends[0], NULL, NULL, NULL));
    expect_push_back(ends[0]);

    /* Outside a pair, the receiver's queue fills long before the sender's buffer. */
    const struct sockaddr_un address = {AF_UNIX, "socket"};
    for (int i = 0; i < 2; i++)
        ends[i] = MUST(socket(AF_UNIX, SOCK_DGRAM, 0));
    MUST(bind(ends[1], (const struct sockaddr *)&address, sizeof address));
    MUST(connect(ends[0], (const struct sockaddr *)&address, sizeof address));
    expect_push_back(ends[0]);
}
