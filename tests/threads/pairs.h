/* Connected sockets with both ends in this process. */
#pragma once

#include "support/scenario.h"

struct pair {
    int near; /* of a TCP pair, the end that was accepted */
    int far;
};

struct pair tcp_pair(const struct stage *stage);
struct pair udp_pair(void);
struct pair unix_pair(int type);
void close_pair(struct pair pair);

/* `option` is SO_RCVTIMEO or SO_SNDTIMEO, and 0 means none. */
void set_time_limit(int socket, int option, long milliseconds);

/* After this, a send on a Unix socket blocks until its other end is drained. */
void fill_socket(int socket);
void drain_socket(int socket);
