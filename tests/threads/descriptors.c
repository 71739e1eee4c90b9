/* Descriptors that are closed, replaced or used up while threads wait. */
#include "pairs.h"
#include "steps.h"
#include "support/watch.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

/* The call has its own reference to the socket, so the peer sees no end until it returns. */
static void check_receive_goes_on(struct stage *stage, bool by_dup2) {
    struct pair old = tcp_pair(stage);
    struct pair new = tcp_pair(stage);
    pthread_t receiver = start_thread(expect_hello, &old.near);
    await_quiet();
    if (by_dup2) {
        MUST(dup2(new.near, old.near));
    } else {
        MUST(close(old.near));
        CHECK_EQUAL(fcntl(new.near, F_DUPFD, old.near), old.near);
    }
    send_text(new.far, "other");
    await_quiet();
    CHECK_FAILS(recv(old.far, &(char){0}, 1, MSG_DONTWAIT), EAGAIN);
    expect_text(old.near, "other");

    later(say_hello, new.far);
    expect_text(old.near, "hello");
    say_hello(old.far);
    join_thread(receiver);
    expect_end(old.far);
}

SOLO_SCENARIO(receive_outlives_close) {
    check_receive_goes_on(stage, false);
}

SOLO_SCENARIO(receive_outlives_dup2) {
    check_receive_goes_on(stage, true);
}

/* At home Ferry may notice the bytes only when the time is up, so the limit is short. */
SOLO_SCENARIO(timed_receive_outlives_its_carrier_and_descriptor) {
    struct pair old = tcp_pair(stage);
    struct pair new = tcp_pair(stage);
    set_time_limit(old.near, SO_RCVTIMEO, 2000);
    pthread_t receiver = start_thread(expect_hello, &old.near);
    await_quiet();
    end_carriers(0);
    await_quiet();
    MUST(dup2(new.near, old.near));
    send_text(new.far, "other");
    say_hello(old.far);
    join_thread(receiver);
    expect_text(old.near, "other");
}

static struct pair watched;

static void close_and_say_hello(int descriptor) {
    MUST(close(descriptor));
    await_quiet();
    say_hello(watched.far);
}

THREAD_SCENARIO(poll_outlives_close) {
    watched = tcp_pair(stage);
    struct watch watch = watch_open(BY_EPOLL, watched.near, POLLIN);
    /* Above the numbers that await_quiet opens. */
    watch.epoll = MUST(fcntl(watch.epoll, F_DUPFD, 100));
    later(close_and_say_hello, watch.epoll);
    CHECK_EQUAL(watch_wait(&watch, PATIENCE_MS), POLLIN);
    expect_text(watched.near, "hello");

    int duplicate = MUST(fcntl(watched.near, F_DUPFD, 100));
    later(close_and_say_hello, duplicate);
    CHECK_EQUAL(wait_once(BY_POLL, duplicate, POLLIN, PATIENCE_MS), POLLNVAL);
}

THREAD_SCENARIO(socket_closes_after_a_wait) {
    for (enum waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        struct pair pair = tcp_pair(stage);
        CHECK_EQUAL(wait_once(waiter, pair.near, POLLIN, 1), 0);
        set_time_limit(pair.near, SO_RCVTIMEO, 1);
        CHECK_FAILS(read(pair.near, &(char){0}, 1), EAGAIN);
        MUST(close(pair.near));
        expect_end(pair.far);
    }
}

#define NUMBER 100

/* The earlier sockets stay open under other numbers, and keep getting input. */
THREAD_SCENARIO(number_is_reused) {
    for (int round = 0; round < 6; round++) {
        struct pair pair = round % 2 ? tcp_pair(stage) : unix_pair(SOCK_STREAM);
        CHECK_EQUAL(dup2(pair.near, NUMBER), NUMBER);
        CHECK_EQUAL(wait_once(BY_POLL, NUMBER, POLLIN, 1), 0);
        later(say_hello, pair.far);
        expect_text(NUMBER, "hello");
        set_time_limit(NUMBER, SO_RCVTIMEO, 1);
        CHECK_FAILS(read(NUMBER, &(char){0}, 1), EAGAIN);
        if (round % 3)
            MUST(close(NUMBER));
        send_text(pair.far, "stale");
    }
}

static void say_hello_after_a_while(int socket) {
    rest_ms(SHORT_MS);
    say_hello(socket);
}

static struct pair talking;

/* Opens nothing. */
static void talk(int index) {
    if (index)
        say_hello_after_a_while(talking.far);
    else
        expect_text(talking.near, "hello");
}

static void expect_waits_to_work(struct pair pair) {
    talking = pair;
    run_threads(2, talk);
    CHECK_EQUAL(wait_once(BY_POLL, pair.near, POLLIN, 1), 0);
    pause_ms(1);
}

THREAD_SCENARIO(all_descriptors_are_closed) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit));
    expect_waits_to_work(tcp_pair(stage));
    for (int number = 3; number < (int)limit.rlim_cur; number++)
        close(number);
    for (int round = 0; round < 2; round++) {
        checkpoint();
        struct pair pair = unix_pair(SOCK_STREAM);
        CHECK_EQUAL(pair.near, 3);
        expect_waits_to_work(pair);
        MUST(close_range(3, ~0U, 0));
    }
}

THREAD_SCENARIO(every_descriptor_can_be_had) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit));
    struct pair pair = tcp_pair(stage);
    struct pair waiting = tcp_pair(stage);
    pthread_t receiver = start_thread(expect_hello, &waiting.near);
    expect_waits_to_work(pair);

    int first = MUST(dup(STDERR_FILENO));
    for (int number = first + 1; number < (int)limit.rlim_cur; number++)
        CHECK_EQUAL(dup(STDERR_FILENO), number);
    CHECK_FAILS(dup(STDERR_FILENO), EMFILE);
    expect_waits_to_work(pair);
    say_hello(waiting.far);
    join_thread(receiver);
    MUST(close_range(first, ~0U, 0));
    expect_waits_to_work(pair);
}
