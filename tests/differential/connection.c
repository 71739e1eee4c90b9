#include "differential/connection.h"

#include "support/board.h"
#include "support/clock.h"
#include "support/random.h"
#include "support/records.h"
#include "support/sockets.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct orders *orders;
static int listening_socket;
static struct connection closed[MOST_CONNECTIONS];
static int opened_count;
static FILE *trace_file;

void trace(const struct connection *connection, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(trace_file, "%d: ", connection->index);
    vfprintf(trace_file, format, arguments);
    fputc('\n', trace_file);
    va_end(arguments);
}

const char *describe(long result) {
    static char number[24];
    if (result == -1)
        return strerrorname_np(errno);
    snprintf(number, sizeof number, "%ld", result);
    return number;
}

long give_order(const struct connection *connection, enum order order, long amount) {
    orders->order = order;
    orders->connection = connection->index;
    orders->amount = amount;
    announce();
    if (random_one_in(2))
        await_announcement();
    else
        compute_until_announcement();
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
    trace(connection, "accept, narrow %d, slow %d = %d", narrow, connection->receipt->slowly,
          connection->socket);
}

void connection_close(struct connection *connection) {
    /* Unread input would make the close a reset, which loses output at random even natively. */
    expect_records(connection->socket, connection->input_read, connection->input_ordered, false);
    trace(connection, "close = %s", describe(close(connection->socket)));
    if (connection->copy >= 0)
        trace(connection, "close the copy = %s", describe(close(connection->copy)));
    closed[connection->index] = *connection;
}

void connections_start(int listener) {
    static char trace_buffer[1 << 20]; /* a write to the file would flush held output */
    listening_socket = listener;
    orders = map_shared("orders", sizeof *orders);
    trace_file = fopen("trace", "w");
    CHECK(trace_file);
    CHECK_EQUAL(setvbuf(trace_file, trace_buffer, _IOFBF, sizeof trace_buffer), 0);
}

void connections_finish(void) {
    for (int index = 0; index < opened_count; index++) {
        const struct receipt *receipt = closed[index].receipt;
        SLEEP_UNTIL(receipt->ended);
        trace(&closed[index], "the peer got %ld bytes, digest %" PRIx64 ", then EOF",
              receipt->length, receipt->digest);
        CHECK_EQUAL(receipt->length, closed[index].sent);
        CHECK_EQUAL(receipt->digest, closed[index].digest);
    }
    give_order(&closed[0], ORDER_FINISH, 0);
    CHECK_EQUAL(fclose(trace_file), 0);
}
