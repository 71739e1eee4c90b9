#include "differential/connection.h"

#include "support/board.h"
#include "support/clock.h"
#include "support/random.h"
#include "support/records.h"
#include "support/sockets.h"

#include <inttypes.h>
#include <unistd.h>

static struct orders *orders;
static int listening_socket;
static struct connection closed[MOST_CONNECTIONS];
static int opened_count;

long give_order(const struct connection *connection, enum order order, long amount) {
    orders->order = order;
    orders->connection = connection->index;
    orders->amount = amount;
    give_peer_a_turn();
    return orders->amount;
}

int any_descriptor(const struct connection *connection) {
    return connection->copy >= 0 && random_one_in(2) ? connection->copy : connection->socket;
}

void connection_open(struct connection *connection) {
    CHECK(opened_count < MOST_CONNECTIONS);
    int index = opened_count++;
    *connection =
        (struct connection){.index = index, .copy = -1, .receipt = &orders->receipts[index]};
    bool narrow = random_one_in(3);
    connection->receipt->slowly = random_one_in(2);
    give_order(connection, ORDER_CONNECT, narrow);
    connection->socket = accept_connection(listening_socket, narrow);
    trace(connection->index, "accept, narrow %d, slow %d = %d", narrow, connection->receipt->slowly,
          connection->socket);
}

void connection_close(struct connection *connection) {
    /* Unread input would make the close a reset, which loses output at random even natively. */
    expect_records(connection->socket, connection->input_read, connection->input_ordered, false);
    trace(connection->index, "close = %s", describe(close(connection->socket)));
    if (connection->copy >= 0)
        trace(connection->index, "close the copy = %s", describe(close(connection->copy)));
    closed[connection->index] = *connection;
}

void connections_start(int listener) {
    listening_socket = listener;
    orders = map_shared("orders", sizeof *orders);
}

void connections_finish(void) {
    for (int index = 0; index < opened_count; index++) {
        const struct receipt *receipt = closed[index].receipt;
        SLEEP_UNTIL(receipt->ended);
        trace(index, "the peer got %ld bytes, digest %" PRIx64 ", then EOF", receipt->length,
              receipt->digest);
        CHECK_EQUAL(receipt->length, closed[index].sent);
        CHECK_EQUAL(receipt->digest, closed[index].digest);
    }
    give_order(&closed[0], ORDER_FINISH, 0);
}
