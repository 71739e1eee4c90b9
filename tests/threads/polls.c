/* What poll, select and epoll report after they have blocked. */
#include "pairs.h"
#include "steps.h"
#include "support/watch.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mount.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define MOST_CARRIED 64

THREAD_SCENARIO(poll_fills_every_entry) {
    struct pair quiet = tcp_pair(stage);
    struct pair pair = tcp_pair(stage);
    struct pollfd entries[] = {{quiet.near, POLLIN, -1},
                               {-1, POLLIN, -1},
                               {pair.near, POLLIN, -1},
                               {pair.near, POLLPRI, -1},
                               {pair.near, POLLRDNORM | POLLRDHUP, -1}};
    static const short expected[] = {0, 0, POLLIN, 0, POLLRDNORM};
    CHECK_EQUAL(poll(entries, COUNT_OF(entries), 1), 0);
    for (int i = 0; i < COUNT_OF(entries); i++)
        CHECK_EQUAL(entries[i].revents, 0);
    later(say_hello, pair.far);
    CHECK_EQUAL(poll(entries, COUNT_OF(entries), -1), 2);
    for (int i = 0; i < COUNT_OF(entries); i++)
        CHECK_EQUAL(entries[i].revents, expected[i]);
}

static void send_urgent_byte(int socket) {
    CHECK_EQUAL(send(socket, "!", 1, MSG_OOB), 1);
}

static void end_output(int socket) {
    MUST(shutdown(socket, SHUT_WR));
}

THREAD_SCENARIO(rare_events_end_a_poll) {
    static const enum waiter waiters[] = {BY_POLL, BY_EPOLL};
    for (int i = 0; i < COUNT_OF(waiters); i++) {
        struct pair pair = tcp_pair(stage);
        say_hello(pair.far); /* which none of these waits asks for */
        later(send_urgent_byte, pair.far);
        CHECK_EQUAL(wait_once(waiters[i], pair.near, POLLPRI, PATIENCE_MS), POLLPRI);
        later(end_output, pair.far);
        CHECK_EQUAL(wait_once(waiters[i], pair.near, POLLRDHUP, PATIENCE_MS), POLLRDHUP);

        pair = tcp_pair(stage);
        later(close_with_reset, pair.far);
        CHECK_EQUAL(wait_once(waiters[i], pair.near, 0, PATIENCE_MS), POLLERR | POLLHUP);
    }
}

THREAD_SCENARIO(room_ends_a_poll) {
    for (enum waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        struct pair pair = unix_pair(SOCK_STREAM);
        fill_socket(pair.near);
        later(drain_socket, pair.far);
        CHECK_EQUAL(wait_once(waiter, pair.near, POLLIN | POLLOUT, PATIENCE_MS), POLLOUT);
    }
}

static void add_one(int counter) {
    MUST(eventfd_write(counter, 1));
}

static void connect_once(int) {
    connect_to_board_port(false);
}

THREAD_SCENARIO(other_descriptors_end_a_poll) {
    for (enum waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        int ends[2];
        MUST(pipe(ends));
        later(say_hello, ends[1]);
        CHECK_EQUAL(wait_once(waiter, ends[0], POLLIN, PATIENCE_MS), POLLIN);

        int counter = MUST(eventfd(0, 0));
        later(add_one, counter);
        CHECK_EQUAL(wait_once(waiter, counter, POLLIN, PATIENCE_MS), POLLIN);

        later(connect_once, 0);
        CHECK_EQUAL(wait_once(waiter, stage->listener, POLLIN, PATIENCE_MS), POLLIN);
        MUST(accept(stage->listener, NULL, NULL));
    }
}

THREAD_SCENARIO(select_rewrites_its_sets) {
    struct pair quiet = unix_pair(SOCK_STREAM);
    struct pair pair = tcp_pair(stage);
    fill_socket(quiet.near);
    for (int urgent = 0; urgent <= 1; urgent++) {
        fd_set sets[3];
        for (int i = 0; i < COUNT_OF(sets); i++) {
            FD_ZERO(&sets[i]);
            FD_SET(quiet.near, &sets[i]);
            FD_SET(FD_SETSIZE - 1, &sets[i]); /* beyond the limit, so left alone */
        }
        FD_SET(pair.near, &sets[2]);
        if (urgent)
            later(send_urgent_byte, pair.far);
        struct timeval limit = {urgent ? PATIENCE_MS / 1000 : 0, 1000};
        CHECK_EQUAL(select(pair.near + 1, &sets[0], &sets[1], &sets[2], &limit), urgent);
        for (int i = 0; i < COUNT_OF(sets); i++) {
            CHECK(!FD_ISSET(quiet.near, &sets[i]));
            CHECK(FD_ISSET(FD_SETSIZE - 1, &sets[i]));
            CHECK_EQUAL(FD_ISSET(pair.near, &sets[i]), urgent && i == 2);
        }
    }
}

THREAD_SCENARIO(polls_that_do_not_block) {
    int epoll = MUST(epoll_create1(0));
    int file = MUST(open("board", O_RDONLY));
    CHECK_EQUAL(wait_once(BY_POLL, file, POLLIN, -1), POLLIN);
    MUST(close(file));
    CHECK_EQUAL(wait_once(BY_POLL, file, POLLIN, -1), POLLNVAL);
    struct watch closed = watch_open(BY_SELECT, file, POLLIN);
    CHECK_FAILS(watch_wait(&closed, PATIENCE_MS), EBADF);

    CHECK_FAILS(poll(bad_pointer, 1, -1), EFAULT);
    CHECK_FAILS(select(1, bad_pointer, NULL, NULL, NULL), EFAULT);
    CHECK_FAILS(select(-1, NULL, NULL, NULL, NULL), EINVAL);
    struct epoll_event event;
    CHECK_FAILS(epoll_wait(epoll, &event, 0, -1), EINVAL);
    CHECK_FAILS(epoll_wait(stage->other, &event, 1, -1), EINVAL);
    CHECK_FAILS(epoll_wait(file, &event, 1, -1), EBADF);
}

static void mount_something(int) {
    MUST(mount("none", "spot", "tmpfs", 0, NULL));
}

/* The first look at such a file uses its event up. */
THREAD_SCENARIO(change_of_mounts_ends_a_poll) {
    MUST(mkdir("spot", 0700));
    int mounts = MUST(open("/proc/self/mountinfo", O_RDONLY));
    later(mount_something, 0);
    CHECK_EQUAL(wait_once(BY_POLL, mounts, POLLPRI, PATIENCE_MS), POLLPRI | POLLERR);
    later(mount_something, 0);
    CHECK_EQUAL(wait_once(BY_EPOLL, mounts, POLLPRI, PATIENCE_MS), POLLPRI | POLLERR);
}

static int epoll;

static void add_writable(int socket) {
    struct epoll_event event = {.events = EPOLLOUT | EPOLLONESHOT, .data.fd = socket};
    MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event));
}

THREAD_SCENARIO(epoll_sees_a_later_registration) {
    struct epoll_event event;
    epoll = MUST(epoll_create1(0));
    later(add_writable, stage->other);
    CHECK_EQUAL(epoll_wait(epoll, &event, 1, PATIENCE_MS), 1);
    CHECK_EQUAL(event.data.fd, stage->other);
    CHECK_EQUAL(epoll_wait(epoll, &event, 1, SHORT_MS), 0);

    later(add_writable, stage->connection);
    CHECK_FAILS(epoll_wait(epoll, bad_pointer, 1, PATIENCE_MS), EFAULT);
    CHECK_EQUAL(epoll_wait(epoll, &event, 1, PATIENCE_MS), 1);
    CHECK_EQUAL(event.data.fd, stage->connection);
}

THREAD_SCENARIO(level_stays_and_edge_does_not) {
    struct pair pair = tcp_pair(stage);
    for (enum waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        struct watch watch = watch_open(waiter, pair.near, POLLIN);
        later(say_hello, pair.far);
        CHECK_EQUAL(watch_wait(&watch, PATIENCE_MS), POLLIN);
        expect_text(pair.near, "he");
        CHECK_EQUAL(watch_wait(&watch, SHORT_MS), waiter == BY_EDGE_EPOLL ? 0 : POLLIN);
        expect_text(pair.near, "llo");
        watch_close(&watch);
    }
}

static void poll_many(int count) {
    struct pollfd entries[MOST_CARRIED + 1];
    int last = -1;
    for (int i = 0; i < count; i++) {
        last = MUST(eventfd(0, 0));
        entries[i] = (struct pollfd){.fd = last, .events = POLLIN};
    }
    later(add_one, last);
    CHECK_EQUAL(poll(entries, count, PATIENCE_MS), 1);
    CHECK_EQUAL(entries[count - 1].revents, POLLIN);
}

THREAD_SCENARIO(widest_carried_poll) {
    poll_many(MOST_CARRIED);
}

THREAD_SCENARIO(wider_poll) {
    poll_many(MOST_CARRIED + 1);
}

static struct pair shared;

static void await_input(int index) {
    CHECK_EQUAL(wait_once(index % WAITER_COUNT, shared.near, POLLIN, PATIENCE_MS), POLLIN);
}

SOLO_SCENARIO(every_poller_of_a_socket_wakes) {
    shared = tcp_pair(stage);
    later(say_hello, shared.far);
    run_threads(2 * WAITER_COUNT, await_input);
}

THREAD_SCENARIO(poll_with_a_mask_takes_its_signal) {
    count_signal(SIGUSR1, 0);
    set_blocked(SIGUSR1, true);
    sigset_t none;
    sigemptyset(&none);
    for (enum waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        struct watch watch = watch_open(waiter, stage->listener, POLLIN);
        watch.mask = &none;
        later(interrupt, gettid());
        CHECK_FAILS(watch_wait(&watch, PATIENCE_MS), EINTR);
        CHECK_EQUAL(signals_here, waiter + 1);
    }
}
