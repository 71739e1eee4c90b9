#include "differential/peer.h"

#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define TURN_US 200
#define SLOW_READ_SIZE 1024

static struct orders *orders;
static int sockets[MOST_CONNECTIONS];
static long sent[MOST_CONNECTIONS];
static int connection_count;

/* FNV-1a, without its starting value. */
uint64_t extend_digest(uint64_t digest, const char *bytes, long length) {
    for (long i = 0; i < length; i++)
        digest = (digest ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return digest;
}

static void read_some(int index) {
    static char piece[1 << 16];
    struct receipt *receipt = &orders->receipts[index];
    size_t most = receipt->slowly ? SLOW_READ_SIZE : sizeof piece;
    ssize_t got = recv(sockets[index], piece, most, MSG_DONTWAIT);
    if (got < 0 && errno == EAGAIN)
        return;
    if (got < 0)
        FAIL("connection %d broke after %ld bytes", index, receipt->length);
    receipt->digest = extend_digest(receipt->digest, piece, got);
    receipt->length += got;
    receipt->ended = got == 0;
    set_option(sockets[index], IPPROTO_TCP, TCP_QUICKACK, 1); /* Nagle would wait for it */
}

static void carry_out(enum order order, int index, long amount) {
    if (order == ORDER_CONNECT)
        sockets[connection_count++] = connect_to_board_port(amount);
    else if (order == ORDER_SEND)
        CHECK_EQUAL(send_records(sockets[index], &sent[index], amount, 0), amount);
    else if (order == ORDER_SHUT_DOWN)
        MUST(shutdown(sockets[index], SHUT_WR));
    else if (order == ORDER_COUNT_ARRIVALS)
        orders->amount = orders->receipts[index].length + queue_length(sockets[index], FIONREAD);
}

/* Sockets stay open to the end, so that the server sees no FIN that it did not order. */
void obey_orders(struct stage *stage) {
    (void)stage;
    orders = map_shared("orders", sizeof *orders);
    for (bool finished = false; !finished; pause_us(TURN_US)) {
        if (take_announcement()) {
            finished = orders->order == ORDER_FINISH;
            carry_out(orders->order, orders->connection, orders->amount);
            announce();
        }
        for (int index = 0; index < connection_count; index++) {
            if (!orders->receipts[index].ended)
                read_some(index);
        }
    }
}
