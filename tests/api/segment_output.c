/* What a segment records, on each kind of descriptor, and when that runs. */
#include "api/segments.h"
#include "support/channels.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/watch.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SMALL_WRITES 100
#define MORE_THAN_A_TABLE 1000

/* Every write comes from the same buffer. */
static void write_and_close(struct stage *stage) {
    struct channel channel = channel_open(stage->variant, stage->listener);
    char piece[10];
    const struct iovec halves[] = {{piece, 3}, {piece + 3, sizeof piece - 3}};
    ferry_batch_start();
    for (int i = 0; i < SMALL_WRITES; i++) {
        fill_records(piece, i * (long)sizeof piece, sizeof piece);
        CHECK_EQUAL(i % 2 ? write(channel.writer, piece, sizeof piece)
                          : writev(channel.writer, halves, 2),
                    sizeof piece);
    }
    MUST(close(channel.writer));
    FLUSH();
    expect_records(channel.reader, 0, SMALL_WRITES * sizeof piece, false);
    expect_end(channel.reader);
    CHECK_FAILS(fcntl(channel.writer, F_GETFD), EBADF);
}

SCENARIO(segment_to_file, write_and_close, stand_by, .variant = TO_FILE)
SCENARIO(segment_to_append, write_and_close, stand_by, .variant = TO_APPEND)
SCENARIO(segment_to_pipe, write_and_close, stand_by, .variant = TO_PIPE)
SCENARIO(segment_to_accepted, write_and_close, stand_by, .variant = TO_ACCEPTED)
SCENARIO(segment_to_outgoing, write_and_close, stand_by, .variant = TO_OUTGOING)
SCENARIO(segment_to_unix, write_and_close, stand_by, .variant = TO_UNIX)

static void send_in_every_way(struct stage *stage) {
    struct channel channel = channel_open(stage->variant, stage->listener);
    write_text("page", "four five ");
    int page = MUST(open("page", O_RDWR));
    struct msghdr message = {.msg_iov = &(struct iovec){"three ", 6}, .msg_iovlen = 1};
    off_t offset = 5;
    ferry_batch_start();
    send_text(channel.writer, "one ");
    CHECK_EQUAL(send(channel.writer, "two ", 4, MSG_MORE), 4);
    CHECK_EQUAL(sendmsg(channel.writer, &message, MSG_NOSIGNAL), 6);
    CHECK_EQUAL(sendfile(channel.writer, page, NULL, 5), 5);
    CHECK_EQUAL(sendfile(channel.writer, page, &offset, 100), 5);
    CHECK_EQUAL(offset, 10);
    MUST(shutdown(channel.writer, SHUT_WR));
    FLUSH();
    expect_text_and_end(channel.reader, "one two three four five ");
    CHECK_EQUAL(lseek(page, 0, SEEK_CUR), 5);
}

SCENARIO(segment_sends_to_accepted, send_in_every_way, stand_by, .variant = TO_ACCEPTED)
SCENARIO(segment_sends_to_outgoing, send_in_every_way, stand_by, .variant = TO_OUTGOING)
SCENARIO(segment_sends_to_unix, send_in_every_way, stand_by, .variant = TO_UNIX)

SOLO_SCENARIO(segment_sendfile_sees_earlier_write) {
    struct channel file = channel_open(TO_FILE, -1);
    struct channel channel = channel_open(TO_UNIX, -1);
    ferry_batch_start();
    send_text(file.writer, "fresh");
    CHECK_EQUAL(sendfile(channel.writer, file.reader, NULL, 100), 5);
    FLUSH();
    expect_text(channel.reader, "fresh");
}

SOLO_SCENARIO(segment_offsets) {
    struct window window = window_open("file");
    ferry_batch_start();
    send_text(window.file, "aaaa");
    CHECK_EQUAL(pwrite(window.file, "bb", 2, 1), 2);
    CHECK_EQUAL(pwritev(window.file, &(struct iovec){"ccc", 3}, 1, 3), 3);
    CHECK_EQUAL(pwrite(window.file, "d", 1, 2), 1);
    send_text(window.file, "e");
    expect_view(&window, "abdcec", "");
    FLUSH();
    expect_view(&window, "abdcec", "abdcec");
    CHECK_EQUAL(lseek(window.file, 0, SEEK_CUR), 5);
}

SOLO_SCENARIO(segment_order_across_descriptors) {
    int one = MUST(open("file", O_WRONLY | O_CREAT | O_APPEND, 0600));
    int other = MUST(open("file", O_WRONLY | O_APPEND));
    ferry_batch_start();
    send_text(one, "a");
    send_text(other, "b");
    send_text(one, "c");
    CHECK_EQUAL(pwrite(other, "d", 1, 0), 1); /* Linux appends even this */
    FLUSH();
    CHECK(strcmp(read_text("file").bytes, "abcd") == 0);
}

SOLO_SCENARIO(segment_datagrams) {
    struct channel channel = channel_open(TO_UDP, -1);
    struct channel other = channel_open(TO_UDP, -1);
    struct sockaddr_in address;
    MUST(getsockname(other.reader, (struct sockaddr *)&address, &(socklen_t){sizeof address}));
    ferry_batch_start();
    send_text(channel.writer, "a");
    CHECK_EQUAL(send(channel.writer, "bc", 2, 0), 2);
    CHECK_EQUAL(writev(channel.writer, (struct iovec[]){{"d", 1}, {"ef", 2}}, 2), 3);
    CHECK_EQUAL(sendto(channel.writer, "other", 5, 0, (struct sockaddr *)&address, sizeof address),
                5);
    memset(&address, 0, sizeof address);
    CHECK_EQUAL(send(channel.writer, "", 0, 0), 0);
    FLUSH();
    char datagram[16];
    for (int i = 1; i <= 4; i++)
        CHECK_EQUAL(recv(channel.reader, datagram, sizeof datagram, 0), i % 4);
    expect_text(other.reader, "other");
}

SOLO_SCENARIO(segment_eventfd) {
    int counter = MUST(eventfd(0, 0));
    ferry_batch_start();
    for (int i = 1; i <= 3; i++)
        MUST(eventfd_write(counter, i));
    FLUSH();
    eventfd_t sum = 0;
    MUST(eventfd_read(counter, &sum));
    CHECK_EQUAL(sum, 6);
}

SOLO_SCENARIO(segment_table_full_of_calls) {
    struct window window = window_open("file");
    ferry_batch_start();
    for (int i = 0; i < MORE_THAN_A_TABLE; i++)
        CHECK_EQUAL(pwrite(window.file, "x", 1, 2L * i), 1);
    expect_view(&window, "x", "x");
    FLUSH();
    for (int i = 0; i < MORE_THAN_A_TABLE; i++)
        CHECK_EQUAL(window.view[2 * i], 'x');
}

/* The sizes grow past the largest that is recorded. */
SOLO_SCENARIO(segment_table_full_of_bytes) {
    static char piece[100000];
    struct channel channel = channel_open(TO_FILE, -1);
    long offset = 0;
    ferry_batch_start();
    for (size_t size = 1; size <= sizeof piece; offset += (long)size, size += 4096) {
        fill_records(piece, offset, size);
        CHECK_EQUAL(write(channel.writer, piece, size), size);
    }
    FLUSH();
    expect_records(channel.reader, 0, offset, false);
    expect_end(channel.reader);
}

SOLO_SCENARIO(segment_needed_results) {
    struct channel file = channel_open(TO_FILE, -1);
    struct channel pipe = channel_open(TO_PIPE, -1);
    struct stat status;
    ferry_batch_start();
    send_text(file.writer, "a");
    expect_text(file.reader, "a");
    send_text(file.writer, "b");
    CHECK_EQUAL(lseek(file.writer, 0, SEEK_CUR), 2);
    send_text(file.writer, "c");
    MUST(fstat(file.reader, &status));
    CHECK_EQUAL(status.st_size, 3);
    send_text(file.writer, "d");
    MUST(stat("channel-0", &status));
    CHECK_EQUAL(status.st_size, 4);
    send_text(pipe.writer, "e");
    CHECK_EQUAL(wait_once(BY_POLL, pipe.reader, POLLIN, 0), POLLIN);
    MUST(close(file.writer));
    CHECK_EQUAL(dup(file.reader), file.writer);
    FLUSH();
}

/* What is known of a descriptor must not outlive it: merged datagrams would show that. */
SOLO_SCENARIO(segment_number_changes_kind) {
    struct channel stream = channel_open(TO_UNIX, -1);
    struct channel datagrams = channel_open(TO_UDP, -1);
    ferry_batch_start();
    send_text(stream.writer, "stream");
    MUST(dup2(datagrams.writer, stream.writer));
    send_text(stream.writer, "a");
    send_text(stream.writer, "b");
    FLUSH();
    expect_text_and_end(stream.reader, "stream");
    CHECK_EQUAL(recv(datagrams.reader, (char[2]){0}, 2, 0), 1);
}

SOLO_SCENARIO(segment_nesting) {
    struct window window = window_open("file");
    FLUSH(); /* of nothing */
    ferry_batch_start();
    send_text(window.file, "a");
    ferry_batch_start();
    send_text(window.file, "b");
    FLUSH();
    getppid();
    send_text(window.file, "c");
    expect_view(&window, "abc", "");
    FLUSH();
    send_text(window.file, "d");
    expect_view(&window, "abcd", "abcd");
}

long esca_init(long ignored);
long batch_start(void);
long batch_flush(void);

SOLO_SCENARIO(segment_by_esca) {
    struct window window = window_open("file");
    CHECK_EQUAL(esca_init(42), 0);
    CHECK_EQUAL(batch_start(), 0);
    send_text(window.file, "a");
    send_text(window.file, "b");
    expect_view(&window, "ab", "");
    CHECK_EQUAL(batch_flush(), 0);
    expect_view(&window, "ab", "ab");

    CHECK_EQUAL(batch_start(), 0);
    expect_recorded_failure(close(99), EBADF);
    CHECK_EQUAL(batch_flush(), is_under_ferry() ? -EBADF : 0);
}
