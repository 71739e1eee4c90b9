/* Receives that block, with each flag, option and kind of socket that changes when they end. */
#include "pairs.h"
#include "steps.h"
#include "support/mailbox.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

static void expect_received(int socket, size_t room, int flags, const char *text) {
    char got[64] = "";
    CHECK_EQUAL(recv(socket, got, room, flags), strlen(text));
    CHECK_EQUAL(strcmp(got, text), 0);
}

static void say_hello_twice(int socket) {
    say_hello(socket);
    await_quiet();
    say_hello(socket);
}

static void say_hello_and_end(int socket) {
    CHECK_EQUAL(send(socket, "hello", 5, MSG_MORE), 5);
    MUST(shutdown(socket, SHUT_WR));
}

static void end_input(int socket) {
    MUST(shutdown(socket, SHUT_RD));
}

THREAD_SCENARIO(waitall_collects_pieces) {
    struct pair pairs[] = {tcp_pair(stage), unix_pair(SOCK_STREAM)};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        later(say_hello_twice, pairs[i].far);
        expect_received(pairs[i].near, 8, MSG_WAITALL, "hellohel");

        char got[8] = "";
        struct iovec pieces[] = {{got, 1}, {got + 1, 3}, {got + 4, 3}};
        struct msghdr message = {.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)};
        later(say_hello, pairs[i].far);
        CHECK_EQUAL(recvmsg(pairs[i].near, &message, MSG_WAITALL), 7);
        CHECK_EQUAL(strcmp(got, "lohello"), 0);
    }
}

THREAD_SCENARIO(waitall_is_cut_short) {
    struct pair pair = tcp_pair(stage);
    count_signal(SIGUSR1, SA_RESTART);
    say_hello(pair.far);
    later(interrupt, gettid());
    expect_received(pair.near, 10, MSG_WAITALL, "hello");

    say_hello(pair.far);
    set_time_limit(pair.near, SO_RCVTIMEO, SHORT_MS);
    expect_received(pair.near, 10, MSG_WAITALL, "hello");
    set_time_limit(pair.near, SO_RCVTIMEO, 0);

    later(say_hello_and_end, pair.far);
    expect_received(pair.near, 10, MSG_WAITALL, "hello");

    pair = tcp_pair(stage);
    say_hello(pair.far);
    later(close_with_reset, pair.far);
    expect_received(pair.near, 10, MSG_WAITALL, "hello");
    CHECK_FAILS(read(pair.near, &(char){0}, 1), ECONNRESET);
}

THREAD_SCENARIO(peek_leaves_the_bytes) {
    struct pair pair = tcp_pair(stage);
    later(say_hello, pair.far);
    expect_received(pair.near, 10, MSG_PEEK, "hello");
    later(say_hello, pair.far);
    expect_received(pair.near, 10, MSG_PEEK | MSG_WAITALL, "hellohello");
    expect_received(pair.near, 20, 0, "hellohello");
}

THREAD_SCENARIO(low_water_mark_holds_a_receive) {
    struct pair pairs[] = {tcp_pair(stage), unix_pair(SOCK_STREAM)};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        later(say_hello, pairs[i].far);
        expect_text(pairs[i].near, "hello");
        set_option(pairs[i].near, SOL_SOCKET, SO_RCVLOWAT, 8);
        later(say_hello_twice, pairs[i].far);
        expect_received(pairs[i].near, 20, 0, "hellohello");
    }
}

THREAD_SCENARIO(listener_passes_on_its_options) {
    set_time_limit(stage->listener, SO_RCVTIMEO, SHORT_MS);
    CHECK_FAILS(read(tcp_pair(stage).near, &(char){0}, 1), EAGAIN);

    set_time_limit(stage->listener, SO_RCVTIMEO, 0);
    set_option(stage->listener, SOL_SOCKET, SO_RCVLOWAT, 8);
    struct pair pair = tcp_pair(stage);
    say_hello(pair.far);
    later(say_hello_twice, pair.far);
    char got[20];
    CHECK_BETWEEN(read(pair.near, got, sizeof got), 10, 15);
}

THREAD_SCENARIO(options_set_through_a_duplicate) {
    struct pair pair = tcp_pair(stage);
    int duplicate = MUST(dup(pair.near));
    later(say_hello, pair.far);
    expect_text(pair.near, "hello");

    set_nonblocking(duplicate, true);
    CHECK_FAILS(read(pair.near, &(char){0}, 1), EAGAIN);
    set_nonblocking(duplicate, false);
    later(say_hello, pair.far);
    expect_text(pair.near, "hello");

    set_time_limit(duplicate, SO_RCVTIMEO, SHORT_MS);
    CHECK_FAILS(read(pair.near, &(char){0}, 1), EAGAIN);
}

THREAD_SCENARIO(receives_that_do_not_block) {
    struct pair pair = tcp_pair(stage);
    char byte;
    CHECK_FAILS(recv(pair.near, &byte, 1, MSG_DONTWAIT), EAGAIN);
    CHECK_FAILS(recv(pair.near, &byte, 1, MSG_ERRQUEUE), EAGAIN);
    CHECK_FAILS(recv(pair.near, &byte, 1, MSG_OOB), EINVAL);
    CHECK_EQUAL(read(pair.near, &byte, 0), 0);
    CHECK_EQUAL(readv(pair.near, NULL, 0), 0);
    CHECK_FAILS(read(stage->listener, &byte, 1), ENOTCONN);
    CHECK_FAILS(recv(STDIN_FILENO, &byte, 1, 0), ENOTSOCK);
    CHECK_FAILS(recvmsg(pair.near, bad_pointer, 0), EFAULT);
    CHECK_FAILS(readv(pair.near, bad_pointer, 1), EFAULT);
    CHECK_FAILS(read(-1, &byte, 1), EBADF);
    set_nonblocking(pair.near, true);
    CHECK_FAILS(read(pair.near, &byte, 1), EAGAIN);
}

THREAD_SCENARIO(bad_buffer_loses_nothing) {
    struct pair pair = tcp_pair(stage);
    later(say_hello, pair.far);
    CHECK_FAILS(read(pair.near, bad_pointer, 5), EFAULT);
    expect_text(pair.near, "hello");
}

THREAD_SCENARIO(stream_ends_during_a_receive) {
    struct pair pair = tcp_pair(stage);
    later(say_hello_and_end, pair.far);
    expect_received(pair.near, 20, 0, "hello");
    expect_end(pair.near);
    expect_end(pair.near);

    pair = tcp_pair(stage);
    later(close_with_reset, pair.far);
    CHECK_FAILS(read(pair.near, &(char){0}, 1), ECONNRESET);
    expect_end(pair.near);

    pair = tcp_pair(stage);
    later(end_input, pair.near);
    expect_end(pair.near);
}

static void send_around_urgent_byte(int socket) {
    CHECK_EQUAL(send(socket, "before!", 7, MSG_OOB), 7);
    send_text(socket, "after");
}

/* A short read here does not mean that the socket is empty. */
THREAD_SCENARIO(receive_stops_at_urgent_data) {
    struct pair pair = tcp_pair(stage);
    later(send_around_urgent_byte, pair.far);
    expect_received(pair.near, 20, 0, "before");
    expect_received(pair.near, 1, MSG_OOB, "!");
    expect_received(pair.near, 20, 0, "after");
}

static void send_three_datagrams(int socket) {
    say_hello(socket);
    CHECK_EQUAL(send(socket, "", 0, 0), 0);
    say_hello(socket);
}

THREAD_SCENARIO(datagrams_keep_their_bounds) {
    struct pair pairs[] = {udp_pair(), unix_pair(SOCK_DGRAM), unix_pair(SOCK_SEQPACKET)};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        later(send_three_datagrams, pairs[i].far);
        expect_received(pairs[i].near, 20, 0, "hello");
        expect_received(pairs[i].near, 20, 0, "");
        char got[2];
        struct msghdr message = {.msg_iov = &(struct iovec){got, sizeof got}, .msg_iovlen = 1};
        CHECK_EQUAL(recvmsg(pairs[i].near, &message, 0), sizeof got);
        CHECK_EQUAL(message.msg_flags, MSG_TRUNC);
        later(say_hello, pairs[i].far);
        expect_received(pairs[i].near, 20, MSG_WAITALL, "hello");
    }
}

THREAD_SCENARIO(datagram_brings_its_sender_or_an_error) {
    struct pair pair = udp_pair();
    struct sockaddr_in expected;
    struct sockaddr_storage sender;
    socklen_t size = sizeof sender;
    MUST(getsockname(pair.far, (struct sockaddr *)&expected, &(socklen_t){sizeof expected}));
    later(say_hello, pair.far);
    CHECK_EQUAL(recvfrom(pair.near, &(char){0}, 1, MSG_TRUNC, (struct sockaddr *)&sender, &size),
                5);
    CHECK_EQUAL(size, sizeof expected);
    CHECK_EQUAL(memcmp(&sender, &expected, size), 0);

    /* The far end keeps its port, but now takes datagrams only from itself. */
    MUST(connect(pair.far, (struct sockaddr *)&expected, sizeof expected));
    later(say_hello, pair.near);
    CHECK_FAILS(read(pair.near, &(char){0}, 1), ECONNREFUSED);
}

THREAD_SCENARIO(shutdown_ends_a_datagram_receive) {
    struct pair pairs[] = {udp_pair(), unix_pair(SOCK_DGRAM)};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        later(end_input, pairs[i].near);
        expect_end(pairs[i].near);
        expect_end(pairs[i].near);
    }
}

/* It reads back as no limit, but means no wait. */
THREAD_SCENARIO(negative_time_limit_does_not_block) {
    struct pair pair = tcp_pair(stage);
    set_time_limit(pair.near, SO_RCVTIMEO, -1000);
    CHECK_FAILS(read(pair.near, &(char){0}, 1), EAGAIN);

    pair = unix_pair(SOCK_STREAM);
    fill_socket(pair.near);
    set_time_limit(pair.near, SO_SNDTIMEO, -1000);
    CHECK_FAILS(write(pair.near, "!", 1), EAGAIN);
}

static void pass_standard_error(int socket) {
    send_descriptor(socket, STDERR_FILENO);
}

THREAD_SCENARIO(descriptor_arrives_during_a_receive) {
    struct pair pair = unix_pair(SOCK_DGRAM);
    later(pass_standard_error, pair.far);
    MUST(close(receive_descriptor(pair.near)));
}

#define READERS 4

static struct pair shared;

static void read_one_byte(int) {
    expect_text(shared.near, "!");
}

static void send_byte_by_byte(int socket) {
    for (int i = 0; i < READERS; i++, await_quiet())
        send_text(socket, "!");
}

SOLO_SCENARIO(readers_share_a_socket) {
    shared = tcp_pair(stage);
    later(send_byte_by_byte, shared.far);
    run_threads(READERS, read_one_byte);
}
