#include "differential/control_calls.h"

#include "support/clock.h"
#include "support/random.h"
#include "support/records.h"
#include "support/sockets.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define MOST_INPUT 200

void change_cork(struct connection *connection, bool on) {
    set_cork(any_descriptor(connection), on);
    trace(connection->index, "cork %d", on);
}

void step_cork(struct connection *connection) {
    change_cork(connection, random_one_in(2));
}

void step_nodelay(struct connection *connection) {
    bool on = random_one_in(2);
    set_option(any_descriptor(connection), IPPROTO_TCP, TCP_NODELAY, on);
    trace(connection->index, "nodelay %d", on);
}

void step_blocking(struct connection *connection) {
    int nonblocking = random_one_in(2);
    int socket = any_descriptor(connection);
    if (random_one_in(2))
        set_nonblocking(socket, nonblocking);
    else
        MUST(ioctl(socket, FIONBIO, &nonblocking));
    connection->nonblocking = nonblocking;
    trace(connection->index, "nonblocking %d", nonblocking);
}

/* Makes a copy, or if there is one, closes the original. */
void step_dup(struct connection *connection) {
    if (connection->copy < 0) {
        connection->copy = MUST(dup(connection->socket));
        trace(connection->index, "dup = %d", connection->copy);
        return;
    }
    trace(connection->index, "close the original = %s", describe(close(connection->socket)));
    connection->socket = connection->copy;
    connection->copy = -1;
}

/* Once only: a second one fails or not by whether the closing handshake has finished. */
void step_shutdown(struct connection *connection) {
    if (connection->shut_down)
        return;
    trace(connection->index, "shutdown = %s",
          describe(shutdown(any_descriptor(connection), SHUT_WR)));
    connection->shut_down = true;
}

void step_reopen(struct connection *connection) {
    connection_close(connection);
    connection_open(connection);
}

void step_read_options(struct connection *connection) {
    static const struct {
        const char *text;
        int level;
        int name;
    } options[] = {{"SO_ERROR", SOL_SOCKET, SO_ERROR},
                   {"TCP_CORK", IPPROTO_TCP, TCP_CORK},
                   {"TCP_NODELAY", IPPROTO_TCP, TCP_NODELAY}};
    int i = random_below(COUNT_OF(options));
    trace(connection->index, "%s = %d", options[i].text,
          get_option(any_descriptor(connection), options[i].level, options[i].name));
}

/* Whatever SIOCOUTQ leaves out must have reached the peer. A FIN counts as a byte. */
void step_unacknowledged(struct connection *connection) {
    long queued = queue_length(any_descriptor(connection), SIOCOUTQ);
    long arrived = give_order(connection, ORDER_COUNT_ARRIVALS, 0);
    trace(connection->index, "SIOCOUTQ");
    CHECK_BETWEEN(queued, connection->sent - arrived, connection->sent + connection->shut_down);
}

void step_readiness(struct connection *connection) {
    enum waiter waiter = random_below(WAITER_COUNT);
    int events = wait_once(waiter, any_descriptor(connection), POLLIN | POLLRDHUP | POLLOUT, 0);
    /* Room to write depends on timing. */
    trace(connection->index, "readiness by waiter %d = %#x", waiter, events & ~POLLOUT);
}

void step_settle(struct connection *connection) {
    change_cork(connection, false); /* this pushes MSG_MORE's output too */
    bool computing = random_one_in(4);
    trace(connection->index, "settle, computing %d", computing);
    if (computing)
        COMPUTE_UNTIL(connection->receipt->length >= connection->sent);
    else
        SLEEP_UNTIL(connection->receipt->length >= connection->sent);
    CHECK_EQUAL(connection->receipt->digest, connection->digest);
    enum waiter waiter = random_below(WAITER_COUNT);
    trace(connection->index, "wait for room by waiter %d = %#x", waiter,
          wait_once(waiter, any_descriptor(connection), POLLOUT, PATIENCE_MS));
}

void step_order_input(struct connection *connection) {
    if (connection->peer_shut_down)
        return;
    if (random_one_in(10)) {
        give_order(connection, ORDER_SHUT_DOWN, 0);
        connection->peer_shut_down = true;
        trace(connection->index, "wait for the peer's FIN = %#x",
              wait_once(BY_POLL, connection->socket, POLLRDHUP, PATIENCE_MS));
        return;
    }
    long amount = 1 + random_below(MOST_INPUT);
    give_order(connection, ORDER_SEND, amount);
    connection->input_ordered += amount;
    trace(connection->index, "the peer sends %ld", amount);
    COMPUTE_UNTIL(queue_length(connection->socket, FIONREAD) ==
                  connection->input_ordered - connection->input_read);
}

void step_receive(struct connection *connection) {
    char piece[MOST_INPUT];
    int length = random_one_in(10) ? 0 : random_below(MOST_INPUT);
    int flags = random_one_in(4) ? MSG_PEEK : 0;
    if (!connection->nonblocking && connection->input_read == connection->input_ordered)
        flags |= MSG_DONTWAIT;
    int socket = any_descriptor(connection);
    ssize_t got = flags ? recv(socket, piece, length, flags) : read(socket, piece, length);
    trace(connection->index, "receive %d, flags %#x = %s", length, flags, describe(got));
    if (got <= 0)
        return;
    check_records(piece, connection->input_read, got);
    if (!(flags & MSG_PEEK))
        connection->input_read += got;
}
