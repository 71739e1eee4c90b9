#include "fuse/sockets/streams.h"

#include "fuse/sockets/payload.h"

#include <sys/socket.h>

/* Beyond this the copy costs more than the kernel's walk through the pieces. */
#define LARGEST_GATHERED 2048
#define MOST_GATHERED_PIECES 8

long streams_create(const struct call *call) {
    long fd = call_pass(call);
    int family = (int)call->arg[0];
    if (fd >= 0 && ((int)call->arg[1] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM &&
        (family == AF_INET || family == AF_INET6 || family == AF_UNIX) && process_accelerates())
        descriptor_set_kind((int)fd, KIND_STREAM);
    return fd;
}

void streams_gather(struct call *call) {
    struct executor *executor = own_executor;
    struct payload payload = payload_of(call);
    /* The arena is free only while nothing is held. */
    if (!executor || LOAD(executor->count) || !payload.plain || payload.size > MOST_GATHERED_PIECES)
        return;
    long length = payload_gather(&payload, executor->pieces, executor->arena, LARGEST_GATHERED);
    if (length > 0)
        *call =
            (struct call){SYS_sendto, {call->arg[0], (long)executor->arena, length, payload.flags}};
}
