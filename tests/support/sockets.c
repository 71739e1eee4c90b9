#include "support/sockets.h"

#include "support/board.h"
#include "support/clock.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

void set_option(int socket, int level, int name, int value) {
    MUST(setsockopt(socket, level, name, &value, sizeof value));
}

int get_option(int socket, int level, int name) {
    int value = -1;
    socklen_t size = sizeof value;
    MUST(getsockopt(socket, level, name, &value, &size));
    return value;
}

void set_cork(int socket, bool on) {
    set_option(socket, IPPROTO_TCP, TCP_CORK, on);
}

void set_nonblocking(int socket, bool on) {
    int flags = MUST(fcntl(socket, F_GETFL));
    MUST(fcntl(socket, F_SETFL, on ? flags | O_NONBLOCK : flags & ~O_NONBLOCK));
}

int queue_length(int socket, unsigned long request) {
    int length = -1;
    MUST(ioctl(socket, request, &length));
    return length;
}

static struct tcp_info info_of(int socket) {
    struct tcp_info info = {0};
    MUST(getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}));
    return info;
}

long bytes_received(int socket) {
    return (long)info_of(socket).tcpi_bytes_received;
}

int queued_connections(int listener) {
    return (int)info_of(listener).tcpi_unacked;
}

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int listen_and_announce(int port) {
    int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
    struct sockaddr_in address = loopback(port);
    socklen_t size = sizeof address;
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    MUST(bind(listener, (struct sockaddr *)&address, size));
    MUST(listen(listener, SOMAXCONN));
    MUST(getsockname(listener, (struct sockaddr *)&address, &size));
    board->port = ntohs(address.sin_port);
    announce();
    return listener;
}

int accept_connection(int listener, bool narrow) {
    int connection = MUST(accept(listener, NULL, NULL));
    set_option(connection, IPPROTO_TCP, TCP_NODELAY, 1);
    if (narrow)
        set_option(connection, SOL_SOCKET, SO_SNDBUF, NARROW_BUFFER);
    return connection;
}

void connect_socket(int connection) {
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    MUST(setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience));
    set_option(connection, IPPROTO_TCP, TCP_NODELAY, 1);
    struct sockaddr_in address = loopback(board->port);
    MUST(connect(connection, (struct sockaddr *)&address, sizeof address));
}

int connect_to_board_port(bool narrow) {
    int connection = MUST(socket(AF_INET, SOCK_STREAM, 0));
    if (narrow) {
        set_option(connection, SOL_SOCKET, SO_RCVBUF, NARROW_BUFFER);
        /* With segments larger than the buffers, the stream would move only on TCP's timers. */
        set_option(connection, IPPROTO_TCP, TCP_MAXSEG, NARROW_BUFFER / 4);
    }
    connect_socket(connection);
    return connection;
}

int accept_own_connection(int listener) {
    connect_to_board_port(false);
    return MUST(accept(listener, NULL, NULL));
}

void close_with_reset(int socket) {
    struct linger none = {.l_onoff = 1, .l_linger = 0};
    MUST(setsockopt(socket, SOL_SOCKET, SO_LINGER, &none, sizeof none));
    MUST(close(socket));
}

void send_text(int descriptor, const char *text) {
    CHECK_EQUAL(write(descriptor, text, strlen(text)), strlen(text));
}

void read_exactly(int descriptor, void *buffer, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t got = read(descriptor, (char *)buffer + done, length - done);
        if (got <= 0)
            FAIL("read gave %zd after %zu of %zu bytes", got, done, length);
        done += (size_t)got;
    }
}

void expect_text(int descriptor, const char *text) {
    char got[256] = "";
    CHECK(strlen(text) < sizeof got);
    read_exactly(descriptor, got, strlen(text));
    if (strcmp(got, text) != 0)
        FAIL("read \"%s\", not \"%s\"", got, text);
}

void expect_end(int descriptor) {
    char stray[64];
    CHECK_EQUAL(read(descriptor, stray, sizeof stray), 0);
}

void expect_text_and_end(int descriptor, const char *text) {
    expect_text(descriptor, text);
    expect_end(descriptor);
}
