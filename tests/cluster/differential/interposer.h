/*
 * Stands in for libc's transfers. "The Nth call fails" means nothing once calls are merged, so a
 * fault lies at a position: a file's offset, or else the number of bytes so far.
 */
#pragma once

#include <stdbool.h>

#define MOST_SPANS 2048

enum direction { OUT, IN };

/* A call that would cross the position ends there. */
struct fault {
    enum { NO_FAULT, SHORT_ONCE, ERROR_ONCE, ERROR_FROM_THERE_ON } kind;
    enum direction direction;
    long position;
    int error;
};

enum way { WRITEV, SENDMSG, PWRITEV, READV, PREADV, COPY, PREAD, PWRITE, FWRITE, WAYS };

struct traffic {
    long ways[WAYS]; /* calls that moved bytes */
    int span_count[2];
    struct span {
        long start, end;
    } spans[2][MOST_SPANS];
};

/* `after_write` lets a peer read. */
void interpose(struct fault fault, struct traffic *traffic, void (*after_write)(void));
