/* A socket that gains a second descriptor, or a second owner. */
#include "support/board.h"
#include "support/clock.h"
#include "support/mailbox.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum copier { DUP, DUP3, FCNTL };

static int copy_descriptor(enum copier copier, int descriptor) {
    if (copier == DUP)
        return dup(descriptor);
    return copier == DUP3 ? dup3(descriptor, 100, 0) : fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

static void send_through_both_descriptors(struct stage *stage) {
    send_text(stage->connection, "1");
    int copy = MUST(copy_descriptor(stage->variant, stage->connection));
    send_text(copy, "2");
    send_text(stage->connection, "3");
    send_text(copy, "4");
    MUST(close(stage->connection));
    send_text(copy, "5");
    MUST(close(copy));
}

static void expect_one_order(struct stage *stage) {
    expect_text_and_end(stage->connection, "12345");
}

SCENARIO(copy_by_dup, send_through_both_descriptors, expect_one_order, .variant = DUP)
SCENARIO(copy_by_dup3, send_through_both_descriptors, expect_one_order, .variant = DUP3)
SCENARIO(copy_by_fcntl, send_through_both_descriptors, expect_one_order, .variant = FCNTL)

static void read_half_and_reply(int connection) {
    expect_text(connection, "A");
    send_text(connection, "1");
}

static void hand_over_to_child(struct stage *stage) {
    bool by_exec = stage->variant;
    read_half_and_reply(stage->connection);
    pid_t child = MUST(fork());
    if (child == 0) {
        if (by_exec) {
            MUST(dup2(stage->connection, STDIN_FILENO));
            MUST(dup2(stage->connection, STDOUT_FILENO));
            MUST(execlp("head", "head", "-c1", NULL));
        }
        expect_text(stage->connection, "B");
        send_text(stage->connection, "B");
        _exit(0);
    }
    MUST(close(stage->connection));
    expect_child_end(child, 0);
}

static void expect_echo_from_child(struct stage *stage) {
    send_text(stage->connection, "AB");
    expect_text_and_end(stage->connection, "1B");
}

SCENARIO(hand_over_by_fork, hand_over_to_child, expect_echo_from_child, .variant = false)
SCENARIO(hand_over_by_exec, hand_over_to_child, expect_echo_from_child, .variant = true)

static void hand_over_to_peer(struct stage *stage) {
    int mailbox = mailbox_connect();
    read_half_and_reply(stage->connection);
    send_descriptor(mailbox, stage->connection);
    compute_until_announcement();
    send_text(stage->connection, "3");
    announce();
    compute_until_announcement();
    send_text(stage->connection, "5");
    MUST(close(stage->connection));
}

static void take_turns_on_passed_socket(struct stage *stage) {
    int mailbox = mailbox_open();
    send_text(stage->connection, "AB");
    int passed = receive_descriptor(mailbox);

    send_text(passed, "2");
    CHECK_EQUAL(queue_length(passed, FIONREAD), 1);
    expect_text(passed, "B");
    announce();
    await_announcement();
    send_text(passed, "4");
    MUST(close(passed));
    announce();
    expect_one_order(stage);
}

SCENARIO(hand_over_by_scm_rights, hand_over_to_peer, take_turns_on_passed_socket)
