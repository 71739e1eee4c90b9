#include "crowd.h"

#include "support/board.h"

#include <sys/socket.h>

enum order { RUN, PAUSE, END };

static struct load {
    atomic_int order;
    atomic_long rounds;
} *load;

struct request {
    long index;
    long round;
};

pthread_t crowd[CROWD_SIZE];
static chore *chosen_chore;

static void map_load(void) {
    if (!load)
        load = map_shared("load", sizeof *load);
}

static bool await_request(int connection, struct request *request) {
    ssize_t got = MUST(read(connection, request, sizeof *request));
    CHECK(got == 0 || got == sizeof *request);
    return got;
}

static void *serve_connection(void *number) {
    int connection = (int)(long)number;
    for (struct request request; await_request(connection, &request);) {
        if (chosen_chore)
            chosen_chore(request.index, request.round);
        CHECK_EQUAL(write(connection, &request, sizeof request), sizeof request);
    }
    MUST(close(connection));
    return NULL;
}

void start_crowd(const struct stage *stage, chore *for_each_request) {
    map_load();
    chosen_chore = for_each_request;
    for (int i = 0; i < CROWD_SIZE; i++) {
        long connection = accept_connection(stage->listener, false);
        crowd[i] = start_thread(serve_connection, (void *)connection);
    }
    await_rounds(1);
    await_visit();
}

void await_rounds(long count) {
    long goal = load->rounds + count;
    REST_UNTIL(load->rounds > goal);
}

void pause_load(void) {
    load->order = PAUSE;
    await_announcement();
}

void resume_load(void) {
    load->order = RUN;
}

void end_load(void) {
    map_load();
    load->order = END;
}

void end_crowd(void) {
    end_load();
    for (int i = 0; i < CROWD_SIZE; i++)
        join_thread(crowd[i]);
}

static void request_round(const int *connections, long round) {
    for (int i = 0; i < CROWD_SIZE; i++) {
        const struct request request = {i, round};
        CHECK_EQUAL(write(connections[i], &request, sizeof request), sizeof request);
    }
    for (int i = 0; i < CROWD_SIZE; i++) {
        struct request reply;
        read_exactly(connections[i], &reply, sizeof reply);
        CHECK(reply.index == i && reply.round == round);
    }
}

void load_crowd(struct stage *) {
    map_load();
    int connections[CROWD_SIZE];
    for (int i = 0; i < CROWD_SIZE; i++)
        connections[i] = connect_to_board_port(false);
    while (load->order != END) {
        request_round(connections, load->rounds);
        load->rounds++;
        if (load->order == PAUSE) {
            announce();
            while (load->order == PAUSE)
                pause_ms(1);
        }
    }
    for (int i = 0; i < CROWD_SIZE; i++) {
        MUST(shutdown(connections[i], SHUT_WR));
        expect_end(connections[i]);
    }
}
