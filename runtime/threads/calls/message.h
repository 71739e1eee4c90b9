/* A receive or send on a socket, in a form that does not block. */
#pragma once

#include "base/call.h"

#include <sys/socket.h>

struct message {
    struct call call;     /* first */
    struct msghdr header; /* the call may point here */
    struct iovec one;
    const struct iovec *pieces; /* the program's, or `one` */
    size_t piece_count;
    size_t size; /* never 0 */
};

/* False for a call that has no such form, no bytes, control data or a bad argument. */
bool message_make(struct message *message, const struct call *call);

/* What is left of the piece that holds byte `offset`. False if the program has unmapped it. */
bool message_rest(const struct message *message, size_t offset, struct iovec *rest);
