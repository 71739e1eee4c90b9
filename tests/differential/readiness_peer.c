#include "differential/readiness_peer.h"

#include "differential/trace.h"
#include "support/board.h"
#include "support/check.h"
#include "support/records.h"
#include "support/sockets.h"

#include <sys/socket.h>

struct request {
    enum deed deed;
    int client;
    int length;
};

static struct request *shared_request(void) {
    static struct request *request;
    if (!request)
        request = map_shared("request", sizeof *request);
    return request;
}

void have_peer(enum deed deed, int client, int length) {
    *shared_request() = (struct request){deed, client, length};
    give_peer_a_turn();
}

static void carry_out(struct request request) {
    static int sockets[MOST_CLIENTS];
    static long sent[MOST_CLIENTS];
    CHECK_BETWEEN(request.client, 0, MOST_CLIENTS - 1);
    int *socket = &sockets[request.client];
    if (request.deed == CONNECT) {
        *socket = connect_to_board_port(false);
        return;
    }
    int flags = request.deed == SEND_URGENT_BYTE ? MSG_OOB : 0;
    flags |= request.deed == SEND_DATA_AND_FIN ? MSG_MORE : 0;
    CHECK_EQUAL(send_records(*socket, &sent[request.client], request.length, flags),
                request.length);
    if (request.deed == SEND_DATA_AND_FIN)
        MUST(shutdown(*socket, SHUT_WR));
}

void do_deeds(struct stage *stage) {
    (void)stage;
    for (await_announcement(); shared_request()->deed != STOP; await_announcement()) {
        carry_out(*shared_request());
        announce();
    }
    announce();
}
