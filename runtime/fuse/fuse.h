/* Makes fewer system calls of the program's. This is all that the gate sees of it. */
#pragma once

#include "base/call.h"
#include "control/reasons.h"

/* `hook` runs on each thread before it first holds output. */
void fuse_start(void (*hook)(void));

/* Gives the call's result, or CALL_RESTART. */
long fuse_call(const struct call *call);

/* Each sends all held output, and holds no more until it is resumed. */
enum quiesce {
    QUIESCE_FORK,        /* the open sockets will be shared */
    QUIESCE_VFORK,       /* the same, but it may take long and copies no memory */
    QUIESCE_IDENTITY,    /* also stops the helper thread and drops kept files */
    QUIESCE_END,         /* the same, for exit, exec or a crash */
    QUIESCE_DESCRIPTORS, /* also closes Ferry's rings */
};

/* If set, it runs first for QUIESCE_IDENTITY and QUIESCE_DESCRIPTORS. */
extern void (*fuse_before_letting_go)(void);

void fuse_quiesce(enum quiesce reason);
void fuse_resume(enum quiesce reason);

/* Holds nothing ever again. */
void fuse_stop(enum reason reason);

/* In the child of a fork, in place of fuse_resume. */
void fuse_forked(void);

/* Before a thread is created, and before this one ends. */
void fuse_thread_begins(void);
void fuse_thread_end(void);
