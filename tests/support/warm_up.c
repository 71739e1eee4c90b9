#include "support/warm_up.h"

#include "support/board.h"
#include "support/clock.h"
#include "support/sockets.h"
#include "support/watch.h"

static void reply(int connection) {
    send_text(connection, "head ");
    send_text(connection, "body");
}

void serve_rounds(const struct stage *stage, int rounds) {
    for (int round = 0; round < rounds; round++) {
        reply(stage->connection);
        reply(stage->other);
        CHECK(wait_once(BY_POLL, stage->connection, POLLIN, PATIENCE_MS) & POLLIN);
        expect_text(stage->connection, "?");
    }
}

void request_rounds(const struct stage *stage, int rounds) {
    for (int round = 0; round < rounds; round++) {
        expect_text(stage->connection, "head body");
        expect_text(stage->other, "head body");
        send_text(stage->connection, "?");
    }
}

void accept_and_serve(struct stage *stage, int rounds) {
    stage->connection = accept_connection(stage->listener, stage->narrow);
    stage->other = accept_connection(stage->listener, stage->narrow);
    serve_rounds(stage, rounds);
}

void connect_and_request(struct stage *stage, int rounds) {
    stage->connection = connect_to_board_port(stage->narrow);
    stage->other = connect_to_board_port(stage->narrow);
    request_rounds(stage, rounds);
}

void open_and_serve(struct stage *stage, int port, int rounds) {
    stage->listener = listen_and_announce(port);
    accept_and_serve(stage, rounds);
}

void await_and_request(struct stage *stage, int rounds) {
    await_announcement();
    connect_and_request(stage, rounds);
}
