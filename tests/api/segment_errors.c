/* Recorded calls that fail. */
#include "api/segments.h"
#include "support/channels.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sigpipe.h"
#include "support/sockets.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define NOT_OPEN 99

SOLO_SCENARIO(segment_first_error) {
    struct channel channel = channel_open(TO_FILE, -1);
    int full = MUST(open("/dev/full", O_WRONLY));
    ferry_batch_start();
    ferry_batch_start();
    send_text(channel.writer, "a");
    expect_recorded_failure(write(full, "lost", 4), ENOSPC);
    send_text(channel.writer, "b");
    expect_text(channel.reader, "ab");
    FLUSH();
    expect_recorded_failure(write(channel.reader, "lost", 4), EBADF);
    send_text(channel.writer, "c");
    errno = EDOM;
    expect_flush_error(ENOSPC);
    CHECK_EQUAL(errno, EDOM);
    expect_text_and_end(channel.reader, "c");

    ferry_batch_start();
    FLUSH();
}

SOLO_SCENARIO(segment_bad_descriptor) {
    struct channel channel = channel_open(TO_FILE, -1);
    ferry_batch_start();
    expect_recorded_failure(write(NOT_OPEN, "lost", 4), EBADF);
    send_text(channel.writer, "kept");
    expect_flush_error(EBADF);

    ferry_batch_start();
    expect_recorded_failure(shutdown(channel.writer, SHUT_WR), ENOTSOCK);
    expect_flush_error(ENOTSOCK);

    ferry_batch_start();
    MUST(close(channel.writer));
    expect_recorded_failure(write(channel.writer, "lost", 4), EBADF);
    expect_flush_error(EBADF);
    expect_text_and_end(channel.reader, "kept");
}

SOLO_SCENARIO(segment_bad_pointer) {
    void *volatile bad = (void *)8;
    struct channel channel = channel_open(TO_UNIX, -1);
    ferry_batch_start();
    send_text(channel.writer, "a");
    CHECK_FAILS(write(channel.writer, bad, 4), EFAULT);
    CHECK_FAILS(writev(channel.writer, bad, 1), EFAULT);
    CHECK_FAILS(writev(channel.writer, &(struct iovec){bad, 4}, 1), EFAULT);
    CHECK_FAILS(sendmsg(channel.writer, bad, 0), EFAULT);
    CHECK_FAILS(sendto(channel.writer, "x", 1, 0, (struct sockaddr *)bad, 16), EFAULT);
    send_text(channel.writer, "b");
    MUST(close(channel.writer));
    FLUSH();
    expect_text_and_end(channel.reader, "ab");
}

SOLO_SCENARIO(segment_broken_pipe) {
    struct channel channel = channel_open(TO_PIPE, -1);
    catch_sigpipe();
    ferry_batch_start();
    MUST(close(channel.reader));
    expect_recorded_failure(write(channel.writer, "lost", 4), EPIPE);
    expect_flush_error(EPIPE);
    CHECK_EQUAL(take_sigpipes(), 1);
}

SOLO_SCENARIO(segment_send_without_sigpipe) {
    struct channel channel = channel_open(TO_UNIX, -1);
    catch_sigpipe();
    ferry_batch_start();
    MUST(shutdown(channel.writer, SHUT_WR));
    expect_recorded_failure(send(channel.writer, "lost", 4, MSG_NOSIGNAL), EPIPE);
    expect_flush_error(EPIPE);
    CHECK_EQUAL(take_sigpipes(), 0);
}

/* Ferry may hold this reply once more after the segment, and the close hides the socket's error. */
SOLO_SCENARIO(segment_reset_before_close) {
    struct channel channel = channel_open(TO_ACCEPTED, stage->listener);
    close_with_reset(channel.reader);
    pause_ms(DELIVERY_MS);
    ferry_batch_start();
    long sent = send(channel.writer, "lost", 4, MSG_NOSIGNAL);
    int error = errno;
    MUST(close(channel.writer));
    int flushed = ferry_batch_flush();
    CHECK_EQUAL(sent < 0 ? error : -flushed, ECONNRESET);
}

/* The merged write is cut short, and its rest meets the error. */
SOLO_SCENARIO(segment_file_size_limit) {
    struct channel channel = channel_open(TO_FILE, -1);
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000}));
    MUST(lseek(channel.writer, 996, SEEK_SET));
    MUST(lseek(channel.reader, 996, SEEK_SET));
    ferry_batch_start();
    send_text(channel.writer, "kept");
    expect_recorded_failure(write(channel.writer, "lost", 4), EFBIG);
    expect_flush_error(EFBIG);
    expect_text_and_end(channel.reader, "kept");
}
