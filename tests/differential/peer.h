/* The peer reads all that it is sent, and does anything else only on the server's order. */
#pragma once

#include "support/scenario.h"

#include <stdatomic.h>
#include <stdint.h>

#define MOST_CONNECTIONS 256

enum order {
    ORDER_CONNECT,        /* amount: whether the connection is narrow */
    ORDER_SEND,           /* amount: how many more bytes of the record stream */
    ORDER_SHUT_DOWN,      /* sends a FIN */
    ORDER_COUNT_ARRIVALS, /* answers with the bytes that have arrived, read or not */
    ORDER_FINISH,
};

/* What the peer has read on one connection. */
struct receipt {
    atomic_bool slowly; /* set by the server */
    atomic_long length;
    _Atomic uint64_t digest;
    atomic_bool ended;
};

struct orders {
    enum order order;
    int connection;
    long amount;
    struct receipt receipts[MOST_CONNECTIONS];
};

uint64_t extend_digest(uint64_t digest, const char *bytes, long length);

void obey_orders(struct stage *stage);
