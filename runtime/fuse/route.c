/* Sends each call to the part of fuse that it concerns, or flushes and makes it as it is. */
#include "calls/calls.h"
#include "fuse/connections.h"
#include "fuse/fuse.h"
#include "fuse/numbers.h"
#include "fuse/payload.h"
#include "fuse/send.h"
#include "fuse/wait.h"
#include "process/process.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/prctl.h>

static void end_of_run(void) {
    if (own_executor)
        history_interrupt(&own_executor->history);
}

static long flush_and_pass(const struct call *call) {
    end_of_run();
    flush_own();
    return call_pass(call);
}

static long change_identity(const struct call *call) {
    fuse_quiesce(QUIESCE_IDENTITY);
    long result = call_pass(call);
    fuse_resume(QUIESCE_IDENTITY);
    return result;
}

static long look_at_file(const struct call *call) {
    long result = call_pass(call);
    /* Only a server has a use for it. */
    if (result == 0 && own_executor) {
        if (call->number == SYS_fstat)
            payload_note_file((int)call->arg[0], (const struct stat *)call->arg[1]);
        else if ((call->arg[3] & AT_EMPTY_PATH) && call->arg[1] && !*(const char *)call->arg[1])
            payload_note_file((int)call->arg[0], (const struct stat *)call->arg[2]);
    }
    return result;
}

static long splice_call(const struct call *call) {
    struct connection *from = connection_of((int)call->arg[0]);
    struct connection *to = connection_of((int)call->arg[2]);
    end_of_run();
    flush_own();
    if (from)
        return connection_receive(call, from);
    return to ? send_call(call, to, (int)call->arg[2]) : call_pass(call);
}

static long route_outside(const struct call *call, struct connection *connection) {
    switch (call->number) {
    case SYS_close:
        if (descriptor_kind((int)call->arg[0]) != KIND_FILE)
            end_of_run();
        return numbers_close(call);
    case SYS_close_range:
        return numbers_close_range(call);
    case SYS_dup2:
    case SYS_dup3:
        return numbers_replace(call);
    case SYS_dup:
        connection_disown((int)call->arg[0]);
        break;
    case SYS_splice:
        return splice_call(call);
    case SYS_accept:
    case SYS_accept4:
        end_of_run();
        flush_own();
        return connections_accept(call);
    case SYS_futex:
        if ((int)call->arg[1] == FUTEX_WAKE_PRIVATE)
            return call_pass(call);
        break;
    case SYS_setsockopt:
        if (connection)
            return connection_set_option(call, connection);
        /* A listener's connections inherit its options. */
        descriptor_forget((int)call->arg[0]);
        break;
    case SYS_fcntl:
        if ((int)call->arg[1] == F_SETLK || (int)call->arg[1] == F_SETLKW)
            STORE(process_takes_locks, true);
        break;
    case SYS_connect:
        connection_disown((int)call->arg[0]);
        break;
    default:
        break;
    }
    if (!connection)
        return flush_and_pass(call);
    end_of_run();
    flush_own();
    if (call->number == SYS_getsockopt)
        return connection_get_option(call, connection);
    if (call->number == SYS_shutdown)
        return connection_shutdown(call, connection);
    if (call->number == SYS_fcntl || call->number == SYS_ioctl)
        return connection_control(call, connection);
    connection_touch(connection);
    return call_pass(call);
}

static long route_unknown(const struct call *call) {
    int first = (int)call->arg[0];
    if (call->number == SYS_prctl &&
        (first == PR_CAPBSET_DROP || first == PR_CAP_AMBIENT || first == PR_SET_SECUREBITS ||
         first == PR_SET_KEEPCAPS || first == PR_SET_NO_NEW_PRIVS))
        return change_identity(call);
    /* What the program puts in a ring of its own never passes the gate. */
    if (call->number == SYS_io_uring_enter || call->number == SYS_io_uring_setup)
        fuse_stop(REASON_own_ring);
    end_of_run();
    flush_all();
    return call_pass(call);
}

static long route(const struct call *call, struct call_facts facts) {
    int fd = (int)call->arg[0];
    struct connection *connection = facts.traits & FD(0) ? connection_of(fd) : NULL;
    switch ((enum effect)facts.effect) {
    case EFFECT_NONE:
        if (call->number == SYS_fstat || call->number == SYS_newfstatat)
            return look_at_file(call);
        if (call->number == SYS_epoll_ctl && (connection = connection_of((int)call->arg[2])))
            return connection_watch(call, connection);
        return call_pass(call);
    case EFFECT_RECEIVE:
        if (connection)
            return connection_receive(call, connection);
        return descriptor_kind(fd) == KIND_FILE ? call_pass(call) : flush_and_pass(call);
    case EFFECT_SEND:
        if (connection)
            return send_call(call, connection, fd);
        if (call->number == SYS_sendmsg || call->number == SYS_sendmmsg)
            numbers_before_passing(call);
        end_of_run();
        flush_own_uncorked();
        return call_pass(call);
    case EFFECT_WAIT:
        return wait_call(call);
    case EFFECT_OUTSIDE:
        return route_outside(call, connection);
    case EFFECT_IDENTITY:
        return change_identity(call);
    case EFFECT_UNKNOWN:
        break;
    }
    return route_unknown(call);
}

/* To the program Ferry's descriptors are not open, so the kernel gets one that is not. */
static __attribute__((noinline)) long route_around_hidden(const struct call *call,
                                                          struct call_facts facts) {
    struct call changed = *call;
    for (int i = 0; i < (int)LENGTH(changed.arg); i++)
        if ((facts.traits & FD(i)) && descriptor_kind((int)call->arg[i]) == KIND_HIDDEN)
            changed.arg[i] = INT32_MAX;
    long result = route(&changed, facts);
    if (result != -EMFILE || !(facts.traits & NEW_FD))
        return result;
    int before = LOAD(hidden_descriptors);
    fuse_quiesce(QUIESCE_DESCRIPTORS);
    fuse_resume(QUIESCE_DESCRIPTORS);
    return LOAD(hidden_descriptors) < before ? route(&changed, facts) : result;
}

long fuse_call(const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    return UNLIKELY(LOAD(hidden_descriptors)) ? route_around_hidden(call, facts)
                                              : route(call, facts);
}
