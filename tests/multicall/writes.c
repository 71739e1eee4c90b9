/* Runs of writes, which may be merged. */
#include "lists.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/threads.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

/* `ends[1]` is the one to write to. */
static int ends[2];

static void connect_over_tcp(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
    set_option(listener, SOL_SOCKET, SO_RCVBUF, NARROW_BUFFER);
    MUST(bind(listener, (struct sockaddr *)&address, size));
    MUST(getsockname(listener, (struct sockaddr *)&address, &size));
    MUST(listen(listener, 1));
    ends[1] = MUST(socket(AF_INET, SOCK_STREAM, 0));
    set_option(ends[1], SOL_SOCKET, SO_SNDBUF, NARROW_BUFFER);
    MUST(connect(ends[1], (struct sockaddr *)&address, size));
    ends[0] = MUST(accept(listener, NULL, NULL));
}

static void expect_messages(int count, long length) {
    char buffer[256];
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(read(ends[0], buffer, sizeof buffer), length);
}

CASE(writes_to_file) {
    int fd = new_file(0, 0);
    add_writes(fd, 2000, 7);
    CHECK_EQUAL(run_list(0), 2000);
    CHECK_EQUAL(calls[1999].total, 7);
    CHECK_EQUAL(offset_of(fd), 14000);
    expect_file(fd, 14000);
}

CASE(adjacent_pwrites) {
    int fd = new_file(0, 0);
    for (int i = 0; i < 8; i++)
        ADD(pwrite64, fd, data + (i ^ 4) * 10, 10, (i ^ 4) * 10);
    CHECK_EQUAL(run_list(0), 8);
    CHECK_EQUAL(offset_of(fd), 0);
    expect_file(fd, 80);
}

CASE(sends_with_equal_flags) {
    connect_over_tcp();
    for (int i = 0; i < 8; i++)
        ADD(sendto, ends[1], data + i * 10, 10, i < 4 ? MSG_MORE : MSG_NOSIGNAL);
    CHECK_EQUAL(run_list(0), 8);
    expect_input(ends[0], 80);
}

CASE(writes_to_pipe) {
    MUST(pipe(ends));
    add_writes(ends[1], 100, 100);
    CHECK_EQUAL(run_list(0), 100);
    expect_input(ends[0], 10000);
}

CASE(pipe_holds_as_much) {
    MUST(pipe2(ends, O_NONBLOCK));
    MUST(fcntl(ends[1], F_SETPIPE_SZ, 16384));
    for (int i = 0; i < 7; i++) {
        add_writes(ends[1], 21, 100);
        CHECK_EQUAL(run_list(0), 21);
    }
}

CASE(packet_pipe_keeps_boundaries) {
    MUST(pipe2(ends, O_DIRECT));
    add_writes(ends[1], 8, 10);
    CHECK_EQUAL(run_list(0), 8);
    expect_messages(8, 10);
}

CASE(proc_file_keeps_boundaries) {
    int fd = MUST(open("/proc/self/comm", O_WRONLY));
    for (int i = 0; i < 4; i++)
        ADD(write, fd, &"abcd"[i], 1);
    CHECK_EQUAL(run_list(0), 4);
    CHECK(strcmp(read_text("/proc/self/comm").bytes, "d\n") == 0);
}

CASE(file_number_reused_for_datagrams) {
    int fd = new_file(0, 0);
    MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
    add_writes(fd, 4, 10);
    ADD(dup2, ends[1], fd);
    add_writes(fd, 4, 10);
    CHECK_EQUAL(run_list(0), 9);
    expect_messages(4, 10);
}

CASE(refusal_is_remembered) {
    int fd = MUST(open("/dev/null", O_WRONLY));
    for (int i = 0; i < 50; i++) {
        add_writes(fd, 4, 10);
        CHECK_EQUAL(run_list(0), 4);
    }
}

CASE(refusal_is_forgotten) {
    int fd = MUST(open("/dev/null", O_WRONLY));
    for (int i = 0; i < 10; i++) {
        add_writes(fd, 64, 10);
        CHECK_EQUAL(run_list(0), 64);
        MUST(dup2(new_file(0, 0), fd));
    }
}

CASE(buffer_is_an_earlier_result) {
    int fd = new_file(0, 0);
    add_writes(fd, 3, 10);
    ADD(write, fd, &calls[2].result, sizeof(long));
    CHECK_EQUAL(run_list(0), 4);
    long written = 0;
    MUST(pread(fd, &written, sizeof written, 30));
    CHECK_EQUAL(written, 10);
}

CASE(bad_pointer_in_the_middle) {
    int file = new_file(0, 0);
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    const int targets[] = {file, ends[1]};
    for (int i = 0; i < COUNT_OF(targets); i++) {
        add_writes(targets[i], 2, 25000);
        ADD(write, targets[i], BAD_POINTER, 10);
        ADD(write, targets[i], data + 50000, 10);
        CHECK_EQUAL(run_list(0), 2);
        EXPECT_RESULTS(25000, 25000, -EFAULT, 10);
    }
    expect_file(file, 50010);
    expect_input(ends[0], 50010);
}

CASE(writes_meet_size_limit) {
    limit_file_size(25);
    int fd = new_file(0, 0);
    add_writes(fd, 5, 10);
    CHECK_EQUAL(run_list(0), 3);
    EXPECT_RESULTS(10, 10, 5, -EFBIG, -EFBIG);
    CHECK_EQUAL(take_signals(SIGXFSZ), 2);
    expect_file(fd, 25);

    fd = new_file(25, O_APPEND);
    add_writes(fd, 3, 10);
    CHECK_EQUAL(run_list(0), 0);
    CHECK_EQUAL(take_signals(SIGXFSZ), 3);
}

CASE(reset_is_reported_once) {
    connect_over_tcp();
    close_with_reset(ends[0]);
    usleep(DELIVERY_MS * 1000);
    add_writes(ends[1], 3, 10);
    CHECK_EQUAL(run_list(0), 0);
    EXPECT_RESULTS(-ECONNRESET, -EPIPE, -EPIPE);
    CHECK_EQUAL(take_signals(SIGPIPE), 2);
}

/* Of a list of `count` writes that was stopped. */
static long bytes_sent(int count) {
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += calls[i].total;
    CHECK_EQUAL(calls[count - 1].result, -ECANCELED);
    return sum;
}

static void fill_socket(int error) {
    add_writes(ends[1], 100, 9999);
    for (int i = 0; i < 100; i++)
        calls[i].flags = FERRY_STOP_ON_SHORT;
    long failed = run_list(0);
    long sent = bytes_sent(100);
    CHECK_EQUAL(failed, sent / 9999);
    CHECK_EQUAL(calls[failed].result, sent % 9999 ? sent % 9999 : -error);
    expect_input(ends[0], sent);
    char more;
    CHECK_FAILS(recv(ends[0], &more, 1, MSG_DONTWAIT), EAGAIN);
}

CASE(full_socket_gives_short_count) {
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    set_nonblocking(ends[1], true);
    fill_socket(EAGAIN);
}

CASE(signal_ends_blocked_write) {
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, 30000}, {0, 30000}}, NULL));
    fill_socket(EINTR);
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
}

static void *read_everything(void *unused) {
    expect_input(ends[0], 20 * 9999);
    return unused;
}

CASE(blocking_socket_takes_everything) {
    connect_over_tcp();
    pthread_t reader = start_thread(read_everything, NULL);
    add_writes(ends[1], 20, 9999);
    CHECK_EQUAL(run_list(0), 20);
    for (int i = 0; i < 20; i++)
        CHECK_EQUAL(calls[i].result, 9999);
    join_thread(reader);
}
