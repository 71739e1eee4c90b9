/* A control call that changes nothing may be dropped. The kernel's state shows if one that did was.
 */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define REPEATS 3

static void set_and_check_option(int socket, int name, bool on) {
    for (int i = 0; i < REPEATS; i++)
        set_option(socket, IPPROTO_TCP, name, on);
    CHECK_EQUAL(get_option(socket, IPPROTO_TCP, name), on);
}

static void expect_true_flags(int socket, int expected) {
    CHECK_EQUAL(fcntl(socket, F_GETFL), O_RDWR | expected);
    CHECK_EQUAL(kernel_detail(socket, "flags"), O_RDWR | expected);
}

static void set_and_check_flags(int socket, int flags) {
    for (int i = 0; i < REPEATS; i++)
        MUST(fcntl(socket, F_SETFL, flags));
    expect_true_flags(socket, flags);
}

static void set_and_check_by_ioctl(int socket, int on) {
    for (int i = 0; i < REPEATS; i++)
        MUST(ioctl(socket, FIONBIO, &on));
    expect_true_flags(socket, on ? O_NONBLOCK : 0);
}

static void set_everything(int socket, bool on) {
    set_and_check_option(socket, TCP_NODELAY, on);
    set_and_check_option(socket, TCP_CORK, on);
    set_and_check_flags(socket, on ? O_NONBLOCK : 0);
}

SOLO_SCENARIO(controls_repeated) {
    for (int round = 0; round < 4; round++) {
        set_everything(stage->connection, round % 2);
        set_and_check_by_ioctl(stage->other, round % 2);
    }
    set_and_check_flags(stage->connection, O_NONBLOCK | O_APPEND);
    set_and_check_flags(stage->connection, O_NONBLOCK);
}

SOLO_SCENARIO(controls_with_bad_arguments) {
    void *volatile unmapped = (void *)8;
    int socket = stage->connection;
    set_everything(socket, false);
    CHECK_FAILS(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){0}, 1), EINVAL);
    CHECK_FAILS(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, unmapped, sizeof(int)), EFAULT);
    CHECK_FAILS(ioctl(socket, FIONBIO, unmapped), EFAULT);
    MUST(close(socket));
    CHECK_FAILS(fcntl(socket, F_GETFL), EBADF);
}

SOLO_SCENARIO(controls_changed_through_a_copy) {
    set_everything(stage->connection, false);
    set_everything(MUST(dup(stage->connection)), true);
    expect_true_flags(stage->connection, O_NONBLOCK);
    set_everything(stage->connection, false);
}

SOLO_SCENARIO(controls_changed_by_a_child) {
    set_everything(stage->connection, false);
    pid_t child = MUST(fork());
    if (child == 0) {
        set_everything(stage->connection, true);
        _exit(0);
    }
    expect_child_end(child, 0);
    expect_true_flags(stage->connection, O_NONBLOCK);
    set_everything(stage->connection, false);
}

SOLO_SCENARIO(controls_of_a_reused_number) {
    set_everything(stage->connection, true);
    connect_to_board_port(false);
    MUST(close(stage->connection));
    CHECK_EQUAL(accept(stage->listener, NULL, NULL), stage->connection);
    expect_true_flags(stage->connection, 0);
    set_everything(stage->connection, true);
}

/* A connection has the option that its listener had when it was made, not when it is accepted. */
SOLO_SCENARIO(nodelay_inherited_from_the_listener) {
    for (int round = 0; round < 4; round++) {
        bool inherited = round % 2;
        set_option(stage->listener, IPPROTO_TCP, TCP_NODELAY, inherited);
        set_and_check_option(accept_own_connection(stage->listener), TCP_NODELAY, !inherited);
        for (int i = 0; i < REPEATS; i++)
            connect_to_board_port(false);
        SLEEP_UNTIL(queued_connections(stage->listener) == REPEATS);
        set_option(stage->listener, IPPROTO_TCP, TCP_NODELAY, !inherited);
        for (int i = 0; i < REPEATS; i++)
            set_and_check_option(MUST(accept(stage->listener, NULL, NULL)), TCP_NODELAY,
                                 !inherited);
    }
}

/* Workers share their listener, and one may change it for all. */
SOLO_SCENARIO(nodelay_inherited_from_a_shared_listener) {
    pid_t child = MUST(fork());
    if (child == 0) {
        SLEEP_UNTIL(board->value);
        set_option(stage->listener, IPPROTO_TCP, TCP_NODELAY, 0);
        _exit(0);
    }
    set_option(stage->listener, IPPROTO_TCP, TCP_NODELAY, 1);
    set_and_check_option(accept_own_connection(stage->listener), TCP_NODELAY, true);
    board->value = true;
    expect_child_end(child, 0);
    set_and_check_option(accept_own_connection(stage->listener), TCP_NODELAY, true);
}
