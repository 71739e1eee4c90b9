/* Batching segments, which a program opens and closes through libferry. */
#pragma once

#include "base/call.h"
#include "calls/segment.h"

/* Once any thread has opened one, every call must come through here. */
extern bool segments_are_used;

static inline bool segments_want(const struct call *call) {
    return LOAD(segments_are_used) ||
           ((int)call->arg[0] == SEGMENT_DESCRIPTOR && call->number == SYS_close);
}

/* `make` makes a call that needs no frame of the gate's. `prepare` runs on a thread before it first
 * records anything. */
void segments_start(long (*make)(const struct call *), void (*prepare)(void));

/* Gives the call's result, or CALL_RESTART. `make` makes this one as it would be made otherwise. */
long segments_call(const struct call *call, long (*make)(const struct call *));

/* Runs every thread's, when the process is about to die or Ferry to leave it. */
void segments_end(bool with_process);

void segments_forked(void);
