/* Echo servers with very many connections or threads. */
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define CLIENTS 3000
#define LOOP_THREADS 256
#define CLIENTS_PER_LOOP 2
#define REQUEST_SIZE 40

static void allow_many_descriptors(void) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = CLIENTS + 100;
    MUST(setrlimit(RLIMIT_NOFILE, &limit));
}

/* Returns false once the client has gone. */
static bool echo_in_halves(int client) {
    char piece[1024];
    ssize_t got = read(client, piece, sizeof piece);
    if (got == 0 || (got < 0 && errno == ECONNRESET))
        return false;
    ssize_t half = MUST(got) / 2;
    CHECK_EQUAL(write(client, piece, half), half);
    CHECK_EQUAL(write(client, piece + half, got - half), got - half);
    return true;
}

static void run_event_loop(int listener, int clients) {
    int epoll = MUST(epoll_create1(0));
    for (int i = 0; i < clients; i++) {
        struct epoll_event event = {EPOLLIN, {.fd = accept_connection(listener, false)}};
        MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, event.data.fd, &event));
    }
    while (clients > 0) {
        struct epoll_event events[512];
        int ready = epoll_wait(epoll, events, COUNT_OF(events), PATIENCE_MS);
        CHECK(ready > 0);
        for (int i = 0; i < ready; i++) {
            if (!echo_in_halves(events[i].data.fd)) {
                MUST(close(events[i].data.fd));
                clients--;
            }
        }
    }
}

static void request_all_at_once(int count, int rounds) {
    static int clients[CLIENTS];
    allow_many_descriptors();
    for (int i = 0; i < count; i++)
        clients[i] = connect_to_board_port(false);
    for (long sent = 0, echoed = 0; rounds > 0; rounds--) {
        for (int i = 0; i < count; i++)
            CHECK_EQUAL(send_records(clients[i], &sent, REQUEST_SIZE, 0), REQUEST_SIZE);
        for (int i = 0; i < count; i++, echoed += REQUEST_SIZE)
            expect_records(clients[i], echoed, echoed + REQUEST_SIZE, false);
    }
    for (int i = 0; i < count; i++)
        close_with_reset(clients[i]); /* leaves nothing in TIME_WAIT */
}

static void serve_crowd(struct stage *stage) {
    allow_many_descriptors();
    run_event_loop(stage->listener, stage->variant);
}

static void be_crowd(struct stage *stage) {
    request_all_at_once(stage->variant, 3);
}

SCENARIO(thousands_of_clients, serve_crowd, be_crowd, .variant = CLIENTS)

static void *run_small_event_loop(void *argument) {
    const struct stage *stage = argument;
    run_event_loop(stage->listener, CLIENTS_PER_LOOP);
    return NULL;
}

static void serve_with_many_loops(struct stage *stage) {
    pthread_t threads[LOOP_THREADS];
    allow_many_descriptors();
    for (int i = 0; i < LOOP_THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, run_small_event_loop, stage), 0);
    for (int i = 0; i < LOOP_THREADS; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}

SCENARIO(many_event_loops, serve_with_many_loops, be_crowd,
         .variant = LOOP_THREADS * CLIENTS_PER_LOOP)

#define FLOODERS 3
#define FLOOD_WINDOW (64L * 1024) /* unanswered bytes: more than the server takes in many turns */
#define PINGS 50
#define PING_LIMIT_MS 2000

static atomic_int floods_under_way;
static atomic_bool pings_done;

static void *flood(void *unused) {
    int connection = connect_to_board_port(false);
    long sent = 0;
    long echoed = 0;
    while (!pings_done) {
        while (sent - echoed < FLOOD_WINDOW)
            MUST(send_records(connection, &sent, RECORDS_PIECE_MAX, 0));
        expect_records(connection, echoed, echoed + RECORDS_PIECE_MAX, false);
        floods_under_way += echoed == 0;
        echoed += RECORDS_PIECE_MAX;
    }
    expect_records(connection, echoed, sent, false);
    MUST(close(connection));
    return unused;
}

static void ping_during_floods(struct stage *stage) {
    pthread_t threads[FLOODERS];
    stage->connection = connect_to_board_port(false);
    for (int i = 0; i < FLOODERS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, flood, NULL), 0);
    SLEEP_UNTIL(floods_under_way == FLOODERS);
    for (int ping = 0; ping < PINGS; ping++) {
        long start = now_ms();
        send_text(stage->connection, "ping");
        expect_text(stage->connection, "ping");
        CHECK_BETWEEN(now_ms() - start, 0, PING_LIMIT_MS);
        pause_ms(1);
    }
    pings_done = true;
    for (int i = 0; i < FLOODERS; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
    MUST(close(stage->connection));
}

SCENARIO(ping_during_floods, serve_crowd, ping_during_floods, .variant = FLOODERS + 1)
