/*
 * On a stream socket, read, write and writev do what recv and send do, after a way through the file
 * layer and the list of pieces. They differ for no bytes, and in what they add to /proc/PID/io.
 */
#pragma once

#include "base/call.h"
#include "process/process.h"

/* socket, noting the streams. */
long streams_create(const struct call *call);

/* Rewrites a small writev or sendmsg as a send, if it can. */
void streams_gather(struct call *call);

/* call_pass, by the shortest way. */
static ALWAYS_INLINE long streams_pass(const struct call *call) {
    struct call shorter = *call;
    if (LIKELY(call->arg[2] >= 0 && process_accelerates() && ENABLED(shortcut))) {
        if ((call->number == SYS_read || call->number == SYS_write) && call->arg[2]) {
            shorter.number = call->number == SYS_read ? SYS_recvfrom : SYS_sendto;
            shorter.arg[3] = shorter.arg[4] = shorter.arg[5] = 0;
        } else if (call->number == SYS_writev || call->number == SYS_sendmsg) {
            streams_gather(&shorter);
        }
        COUNT_MANY(calls_shortened, shorter.number != call->number);
    }
    return call_pass(&shorter);
}
