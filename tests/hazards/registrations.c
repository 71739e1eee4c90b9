/* Changes to an epoll set may be put off or cancelled, but whoever looks at the set sees them. */
#include "support/board.h"
#include "support/clock.h"
#include "support/race.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/threads.h"
#include "support/watch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static int set;
static int connection;

static int change(int operation, uint32_t events) {
    struct epoll_event event = {.events = events, .data.u32 = events};
    return epoll_ctl(set, operation, connection, &event);
}

/* The connection is always writable and never readable, so EPOLLOUT shows how it is registered. */
static void expect_event(bool expected) {
    struct epoll_event event = {0};
    CHECK_EQUAL(epoll_wait(set, &event, 1, 0), expected);
    CHECK_EQUAL(event.events, expected ? EPOLLOUT : 0);
    CHECK_EQUAL(event.data.u32 & EPOLLOUT, event.events);
}

/* Leaves the connection registered for `events`. */
static void warm_up_changes(const struct stage *stage, uint32_t events) {
    connection = accept_own_connection(stage->listener);
    set = MUST(epoll_create1(0));
    MUST(change(EPOLL_CTL_ADD, events));
    for (int round = 0; round < 10; round++) {
        MUST(change(EPOLL_CTL_MOD, events));
        MUST(change(EPOLL_CTL_MOD, events ^ EPOLLOUT));
        MUST(change(EPOLL_CTL_DEL, 0));
        MUST(change(EPOLL_CTL_ADD, events));
        expect_event(events & EPOLLOUT);
    }
}

SOLO_SCENARIO(registration_errors) {
    warm_up_changes(stage, EPOLLIN);
    CHECK_FAILS(change(EPOLL_CTL_ADD, EPOLLIN), EEXIST);
    CHECK_FAILS(change(EPOLL_CTL_MOD, EPOLLIN | EPOLLEXCLUSIVE), EINVAL);
    CHECK_FAILS(change(99, EPOLLIN), EINVAL);
    CHECK_FAILS(epoll_ctl(set, EPOLL_CTL_MOD, connection, NULL), EFAULT);
    MUST(change(EPOLL_CTL_DEL, 0));
    CHECK_FAILS(change(EPOLL_CTL_DEL, 0), ENOENT);
    CHECK_FAILS(change(EPOLL_CTL_MOD, EPOLLIN), ENOENT);
    MUST(change(EPOLL_CTL_ADD, EPOLLOUT));
    expect_event(true);
}

static void rearm_by_identical_change(struct stage *stage) {
    uint32_t events = EPOLLOUT | (stage->variant ? EPOLLONESHOT : EPOLLET);
    warm_up_changes(stage, EPOLLOUT);
    for (int round = 0; round < 3; round++) {
        MUST(change(EPOLL_CTL_MOD, events));
        expect_event(true);
        expect_event(false);
    }
}

SCENARIO(edge_rearmed, rearm_by_identical_change, stand_by, .variant = false)
SCENARIO(one_shot_rearmed, rearm_by_identical_change, stand_by, .variant = true)

static void ask_for_output(const struct stage *stage) {
    warm_up_changes(stage, EPOLLIN);
    MUST(change(EPOLL_CTL_MOD, EPOLLOUT));
}

static void wait_on_the_set(struct stage *stage) {
    ask_for_output(stage);
    CHECK_EQUAL(wait_once(stage->variant, set, POLLIN, 0), POLLIN);
}

SCENARIO(change_seen_by_poll, wait_on_the_set, stand_by, .variant = BY_POLL)
SCENARIO(change_seen_by_select, wait_on_the_set, stand_by, .variant = BY_SELECT)
SCENARIO(change_seen_by_outer_set, wait_on_the_set, stand_by, .variant = BY_EPOLL)

/* The pair leaves the inner set as it was, but is an edge for whoever watches that set. */
SOLO_SCENARIO(change_seen_by_edge_of_outer_set) {
    warm_up_changes(stage, EPOLLOUT);
    struct watch outer = watch_open(BY_EDGE_EPOLL, set, POLLIN);
    CHECK_EQUAL(watch_wait(&outer, 0), POLLIN);
    MUST(change(EPOLL_CTL_DEL, 0));
    MUST(change(EPOLL_CTL_ADD, EPOLLOUT));
    CHECK_EQUAL(watch_wait(&outer, 0), POLLIN);
}

SOLO_SCENARIO(change_seen_by_copy_of_set) {
    ask_for_output(stage);
    set = MUST(dup(set));
    expect_event(true);
}

SOLO_SCENARIO(change_seen_by_proc) {
    ask_for_output(stage);
    CHECK(strstr(read_text(FORMAT("/proc/self/fdinfo/%d", set)).bytes, " 1c "));
}

static void *wait_for_event(void *unused) {
    CHECK_EQUAL(epoll_wait(set, &(struct epoll_event){0}, 1, PATIENCE_MS), 1);
    board->value = true;
    return unused;
}

SOLO_SCENARIO(change_seen_by_new_thread) {
    ask_for_output(stage);
    join_thread(start_thread(wait_for_event, NULL));
}

SOLO_SCENARIO(change_seen_by_waiting_thread) {
    warm_up_changes(stage, EPOLLIN);
    pthread_t thread = start_blocking_thread(wait_for_event, NULL);
    MUST(change(EPOLL_CTL_MOD, EPOLLOUT));
    COMPUTE_UNTIL(board->value);
    join_thread(thread);
}

SOLO_SCENARIO(change_seen_by_waiting_child) {
    warm_up_changes(stage, EPOLLIN);
    pid_t child = MUST(fork());
    if (child == 0) {
        wait_for_event(NULL);
        _exit(0);
    }
    MUST(change(EPOLL_CTL_MOD, EPOLLOUT));
    COMPUTE_UNTIL(board->value);
    expect_child_end(child, 0);
}

SOLO_SCENARIO(change_made_through_copy_of_set) {
    warm_up_changes(stage, EPOLLOUT);
    int original = set;
    set = MUST(dup(original));
    MUST(change(EPOLL_CTL_MOD, EPOLLIN));
    set = original;
    MUST(change(EPOLL_CTL_MOD, EPOLLOUT));
    expect_event(true);
}

SOLO_SCENARIO(removal_before_close) {
    warm_up_changes(stage, EPOLLOUT);
    MUST(change(EPOLL_CTL_DEL, 0));
    MUST(close(connection));
    expect_event(false);
    CHECK_EQUAL(socket(AF_INET, SOCK_DGRAM, 0), connection);
    MUST(change(EPOLL_CTL_ADD, EPOLLOUT));
    expect_event(true);
}

/* With a copy open, the close would not end the registration. */
SOLO_SCENARIO(removal_before_close_with_a_copy) {
    warm_up_changes(stage, EPOLLOUT);
    MUST(dup(connection));
    MUST(change(EPOLL_CTL_DEL, 0));
    MUST(close(connection));
    expect_event(false);
}

/* Nor would it while a reader of /proc holds the socket, which Ferry cannot know of. */
static void remove_and_close_while_inspected(struct stage *stage) {
    warm_up_changes(stage, EPOLLOUT);
    board->value = connection;
    race_start(SERVER);
    while (race_goes_on()) {
        int client = connect_to_board_port(false);
        MUST(change(EPOLL_CTL_DEL, 0));
        MUST(close(connection));
        expect_event(false);
        CHECK_EQUAL(accept(stage->listener, NULL, NULL), connection);
        MUST(change(EPOLL_CTL_ADD, EPOLLOUT));
        expect_event(true);
        close_with_reset(client); /* no port is left in TIME_WAIT */
    }
}

static void inspect_connection(struct stage *stage) {
    (void)stage;
    race_start(PEER);
    const char *path = FORMAT("/proc/%d/fdinfo/%ld", board->server_pid, board->value);
    int details = -1;
    COMPUTE_UNTIL((details = open(path, O_RDONLY)) >= 0);
    struct text text;
    while (!race_is_over())
        CHECK(pread(details, text.bytes, sizeof text.bytes, 0) > 0 || errno == ENOENT);
}

SCENARIO(removal_before_close_while_inspected, remove_and_close_while_inspected, inspect_connection)

SOLO_SCENARIO(set_replaced_under_its_number) {
    warm_up_changes(stage, EPOLLOUT);
    MUST(close(set));
    CHECK_EQUAL(epoll_create1(0), set);
    CHECK_FAILS(change(EPOLL_CTL_MOD, EPOLLOUT), ENOENT);
    expect_event(false);
}
