#include "bench/programs/clock.h"
#include "bench/programs/polling/setup.h"
#include "echo.h"

#include <poll.h>
#include <sys/socket.h>

#define GRACE_NS 5000000000L

struct message {
    long due;
    char padding[MESSAGE_BYTES - sizeof(long)];
};

void client_run(const int *connections, double rate, long end_ns, struct latencies *latencies) {
    struct pollfd waits[CONNECTIONS];
    long sent[CONNECTIONS] = {0}; /* when its request was due, or 0 */
    for (int i = 0; i < CONNECTIONS; i++)
        waits[i] = (struct pollfd){connections[i], POLLIN, 0};
    int out = 0;
    for (long due = now_ns(), now = due; now < end_ns || out; now = now_ns()) {
        if (now > end_ns + GRACE_NS)
            errx(1, "the server does not answer");
        for (int i = 0; i < CONNECTIONS && due <= now && now < end_ns; i++) {
            if (sent[i])
                continue;
            sent[i] = rate > 0 ? due : now;
            if (send(connections[i], &(struct message){.due = sent[i]}, MESSAGE_BYTES, 0) < 0)
                err(1, "send");
            out++;
            due += rate > 0 ? next_gap_ns(rate) : 0;
        }
        if (!out || poll(waits, CONNECTIONS, 0) <= 0)
            continue;
        for (int i = 0; i < CONNECTIONS; i++) {
            struct message reply;
            if (!waits[i].revents)
                continue;
            if (recv(connections[i], &reply, MESSAGE_BYTES, MSG_WAITALL) != MESSAGE_BYTES ||
                reply.due != sent[i])
                errx(1, "a reply is wrong");
            latencies_add(latencies, now_ns() - sent[i]);
            sent[i] = 0;
            out--;
        }
    }
}
