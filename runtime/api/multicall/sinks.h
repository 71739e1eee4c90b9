/* Where writes may be merged, and what the result of a merged write means for each of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

#define SMALL_PIECE 512     /* larger ones gain less by merging */
#define LARGEST_PIECE 65536 /* beyond this the copy is all that counts */
#define SEND_FLAGS (MSG_DONTWAIT | MSG_MORE | MSG_NOSIGNAL)

enum sink_kind { SINK_OTHER, SINK_FILE, SINK_STREAM, SINK_PIPE };

struct sink {
    enum sink_kind kind;
    unsigned probe_cost; /* in saved calls */
    bool is_readable;    /* a file that may be mapped through this descriptor */
    bool is_unix;
};

/* `number` is that of write, pwrite64 or sendto. */
struct sink sink_find(int fd, long number);

/* Whether a single call might have fared better. Any other error is the first call's, and must not
 * be asked for again: it has raised a signal, or the socket reports it only once. */
bool may_come_of_merging(long error);

/* A merged write has ended within a call. That call alone might have got further: it might wait for
 * room, and the kernel drops a whole chunk for a later call's bad pointer. */
bool sink_may_take_rest(enum sink_kind kind, int fd);

/* That call's result, from those of its two parts. Errors are negative. */
long sink_result(enum sink_kind kind, long written, long rest);
