/* Which sends may be held, and which are worth it. */
#pragma once

#include "rules/history.h"

#include <sys/socket.h>
#include <sys/syscall.h>

/* Beyond this the copy costs more than a call, and passing a file's pages less than reading them.
 */
#define LARGEST_HELD_SEND (32 * 1024L)
#define MOST_PIECES 64
#define PLAIN_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE)

struct payload {
    enum send_shape shape;
    int flags;
    bool plain;    /* bytes for the stream and nothing else, so it could be held */
    size_t size;   /* in pieces for SHAPE_PIECES, else in bytes */
    long source;   /* an address, or the file's descriptor */
    long position; /* in the file, once it is staged */
};

/* `message` is that of a sendmsg, or NULL if it cannot be read. */
static inline struct payload payload_describe(long number, const long *arg,
                                              const struct msghdr *message) {
    struct payload payload = {.plain = true, .source = arg[1], .size = arg[2]};
    switch (number) {
    case SYS_write:
        break;
    case SYS_writev:
        payload.shape = SHAPE_PIECES;
        break;
    case SYS_sendto:
        payload.flags = (int)arg[3];
        payload.plain = !arg[4];
        break;
    case SYS_sendmsg:
        payload.plain = message && !message->msg_name && !message->msg_controllen;
        payload.shape = SHAPE_PIECES;
        payload.flags = (int)arg[2];
        payload.source = message ? (long)message->msg_iov : 0;
        payload.size = message ? message->msg_iovlen : 0;
        break;
    case SYS_sendfile:
        payload.shape = SHAPE_FILE;
        payload.size = arg[3];
        break;
    case SYS_sendmmsg:
        payload.flags = (int)arg[3];
        payload.plain = false;
        break;
    default:
        payload.plain = false;
    }
    payload.plain &= !(payload.flags & ~PLAIN_FLAGS) && payload.size;
    return payload;
}

/* Records a send, and says whether it should wait for another to join it. */
static inline bool send_awaits_more(struct history *history, const void *socket,
                                    const struct payload *payload, bool corked) {
    bool likely = history_predict(history, socket, payload->shape, payload->size);
    return likely || corked || (payload->flags & MSG_MORE);
}
