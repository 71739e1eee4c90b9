/* A peer that connects and sends only when told to, and never reads. */
#pragma once

#include "support/scenario.h"

#define MOST_CLIENTS 512

enum deed {
    CONNECT,
    SEND_DATA,
    SEND_DATA_AND_FIN, /* in one segment */
    SEND_URGENT_BYTE,
    STOP,
};

/* Clients are numbered in the order of connecting. Returns once the peer has made its call. */
void have_peer(enum deed deed, int client, int length);

void do_deeds(struct stage *stage);
