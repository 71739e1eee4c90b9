/* An accept that is likely to find nothing is replaced by a poll, and its result stays exact. */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/watch.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define ROUNDS 30
#define BURST 5

static int accept_one(int listener) {
    return accept4(listener, NULL, NULL, SOCK_NONBLOCK);
}

/* The server is its own client, so that no connection comes unasked. */
static void queue_connections(int listener, int count) {
    for (int i = 0; i < count; i++)
        close(connect_to_board_port(false));
    COMPUTE_UNTIL(queued_connections(listener) == count);
}

static void wait_and_accept(int listener, int count) {
    queue_connections(listener, count);
    CHECK_EQUAL(wait_once(BY_POLL, listener, POLLIN, PATIENCE_MS), POLLIN);
    for (int i = 0; i < count; i++)
        MUST(close(accept_one(listener)));
}

/* Afterwards, Ferry expects the next accept to find nothing. */
static int warm_up_accepts(const struct stage *stage) {
    set_nonblocking(stage->listener, true);
    for (int round = 0; round < ROUNDS; round++) {
        wait_and_accept(stage->listener, 1);
        CHECK_FAILS(accept_one(stage->listener), EAGAIN);
    }
    wait_and_accept(stage->listener, 1);
    return stage->listener;
}

SOLO_SCENARIO(accept_of_a_burst) {
    int listener = warm_up_accepts(stage);
    wait_and_accept(listener, BURST);
    CHECK_FAILS(accept_one(listener), EAGAIN);
}

SOLO_SCENARIO(acceptor_that_polls) {
    int listener = warm_up_accepts(stage);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BURST; i++)
            CHECK_FAILS(accept_one(listener), EAGAIN);
        queue_connections(listener, 1);
        MUST(close(accept_one(listener)));
    }
}

SOLO_SCENARIO(accept_with_bad_flags) {
    CHECK_FAILS(accept4(warm_up_accepts(stage), NULL, NULL, 1), EINVAL);
}

SOLO_SCENARIO(accept_after_shutdown) {
    MUST(shutdown(warm_up_accepts(stage), SHUT_RD));
    CHECK_FAILS(accept_one(stage->listener), EINVAL);
}

/* The kernel takes a number before it looks at the queue. */
SOLO_SCENARIO(accept_with_no_number_free) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit));
    int listener = warm_up_accepts(stage);
    MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){listener, limit.rlim_max}));
    CHECK_FAILS(accept_one(listener), EMFILE);
}

/* The child changes the listener for both, unseen by the parent. */
static void accept_after_child_made_it_block(struct stage *stage) {
    pid_t child = MUST(fork());
    if (child == 0) {
        SLEEP_UNTIL(board->value);
        set_nonblocking(stage->listener, false);
        _exit(0);
    }
    int listener = warm_up_accepts(stage);
    board->value = true;
    expect_child_end(child, 0);
    announce();
    MUST(accept_one(listener));
}

static void connect_late(struct stage *stage) {
    await_announcement();
    pause_ms(50);
    connect_to_board_port(stage->narrow);
}

SCENARIO(accept_that_blocks_again, accept_after_child_made_it_block, connect_late)
