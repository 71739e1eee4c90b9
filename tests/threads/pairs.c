#include "pairs.h"

#include "support/check.h"
#include "support/sockets.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

struct pair tcp_pair(const struct stage *stage) {
    int far = connect_to_board_port(stage->narrow);
    return (struct pair){accept_connection(stage->listener, stage->narrow), far};
}

static int bound_udp_socket(struct sockaddr_in *address) {
    int udp = MUST(socket(AF_INET, SOCK_DGRAM, 0));
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    MUST(bind(udp, (struct sockaddr *)address, sizeof *address));
    MUST(getsockname(udp, (struct sockaddr *)address, &(socklen_t){sizeof *address}));
    return udp;
}

struct pair udp_pair(void) {
    struct sockaddr_in near;
    struct sockaddr_in far;
    struct pair pair = {bound_udp_socket(&near), bound_udp_socket(&far)};
    MUST(connect(pair.near, (struct sockaddr *)&far, sizeof far));
    MUST(connect(pair.far, (struct sockaddr *)&near, sizeof near));
    return pair;
}

struct pair unix_pair(int type) {
    int ends[2];
    MUST(socketpair(AF_UNIX, type, 0, ends));
    return (struct pair){ends[0], ends[1]};
}

void close_pair(struct pair pair) {
    MUST(close(pair.near));
    MUST(close(pair.far));
}

void set_time_limit(int socket, int option, long milliseconds) {
    struct timeval limit = {milliseconds / 1000, milliseconds % 1000 * 1000};
    MUST(setsockopt(socket, SOL_SOCKET, option, &limit, sizeof limit));
}

void fill_socket(int socket) {
    static const char zeros[4096];
    while (send(socket, zeros, sizeof zeros, MSG_DONTWAIT) > 0)
        ;
    CHECK_EQUAL(errno, EAGAIN);
}

/* In one call, so that nothing is taken of what a woken sender adds later. */
void drain_socket(int socket) {
    int queued = queue_length(socket, FIONREAD);
    char *bytes = malloc(queued);
    CHECK_EQUAL(recv(socket, bytes, queued, MSG_DONTWAIT), queued);
    free(bytes);
}
