/* The bytes that a sending call names. */
#pragma once

#include "fuse/sockets/executor.h"

#include <sys/stat.h>

#define PAYLOAD_LARGE (-1)
#define PAYLOAD_AWKWARD (-2) /* only the real call can give the right result */

struct payload payload_of(const struct call *call);

/* Copies the bytes to `to`, which has room for LARGEST_HELD_SEND, with no effect that the program
 * can see. Returns how many, which is never 0, or one of the two above. */
long payload_stage(struct payload *payload, const struct call *call, struct executor *executor,
                   char *to);

/* The same for SHAPE_PIECES alone, and at most `most` bytes. */
long payload_gather(const struct payload *payload, struct iovec *pieces, char *to, size_t most);

/* The staged bytes count as sent: moves the file's offset. */
void payload_commit(const struct payload *payload, const struct call *call, long length);

/* What a send of no bytes does. Even a full socket lets it through. */
enum emptiness { NOT_EMPTY, EMPTY_BUT_CHECKS_SOCKET, EMPTY };
enum emptiness payload_emptiness(const struct payload *payload, const struct call *call);

/* Notes what the program's own fstat has shown, which saves asking again. */
void payload_note_file(int fd, const struct stat *status);
