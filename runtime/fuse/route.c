/* Sends each call to the part of fuse that it concerns, or flushes and makes it as it is. */
#include "fuse/route.h"

#include "calls/calls.h"
#include "fuse/files/files.h"
#include "fuse/files/lookup.h"
#include "fuse/files/mappings.h"
#include "fuse/fuse.h"
#include "fuse/numbers.h"
#include "fuse/program_rings.h"
#include "fuse/sockets/accept.h"
#include "fuse/sockets/connections.h"
#include "fuse/sockets/controls.h"
#include "fuse/sockets/input.h"
#include "fuse/sockets/payload.h"
#include "fuse/sockets/send.h"
#include "fuse/sockets/streams.h"
#include "fuse/sockets/wait.h"
#include "fuse/sockets/watch.h"
#include "process/process.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>

static void end_of_run(void) {
    if (own_executor)
        history_interrupt(&own_executor->history);
}

/* Before a call that may wait, have an effect outside, or tell the program something. */
static void end_of_batch(void) {
    drained_connection = NULL;
    end_of_run();
    flush_own();
}

static long flush_and_pass(const struct call *call) {
    end_of_batch();
    return call_pass(call);
}

static long pass_transfer(const struct call *call) {
    return descriptor_kind((int)call->arg[0]) == KIND_STREAM ? streams_pass(call) : call_pass(call);
}

static long change_identity(const struct call *call) {
    if (!__libc_single_threaded)
        files_refuse_all();
    fuse_quiesce(QUIESCE_IDENTITY);
    long result = call_pass(call);
    fuse_resume(QUIESCE_IDENTITY);
    return result;
}

static long look_at_file(const struct call *call) {
    long result = call_pass(call);
    /* Only a server has a use for it. */
    if (result == 0 && LOAD(files_wanted)) {
        if (call->number == SYS_fstat)
            payload_note_file((int)call->arg[0], (const struct stat *)call->arg[1]);
        else if (names_no_path(call->arg[1], call->arg[3]))
            payload_note_file((int)call->arg[0], (const struct stat *)call->arg[2]);
    }
    return result;
}

static long change_memory(const struct call *call) {
    if (mappings_before(call))
        return 0;
    long result = call_pass(call);
    /* Ferry's mappings must not make the program run out of address space. */
    if (result == -ENOMEM && LOAD(files_in_cache)) {
        files_make_room(0);
        result = call_pass(call);
    }
    if (call->number == SYS_mmap && !sys_failed(result) && !(call->arg[3] & MAP_ANONYMOUS))
        program_rings_note(call, result);
    return result;
}

static long splice_call(const struct call *call) {
    struct connection *from = connection_of((int)call->arg[0]);
    struct connection *to = connection_of((int)call->arg[2]);
    end_of_batch();
    if (from)
        return input_receive(call, from);
    return to ? send_call(call, to, (int)call->arg[2]) : call_pass(call);
}

static long accept_connection(const struct call *call) {
    end_of_batch();
    long fd = accept_call(call);
    if (fd >= 0 && !LOAD(files_wanted))
        STORE(files_wanted, true);
    return fd;
}

static long change_directory(const struct call *call) {
    long result = flush_and_pass(call);
    files_changed_directory();
    return result;
}

static void before_file_command(const struct call *call) {
    bool locks = call_takes_lock(call);
    if (locks)
        STORE(process_takes_locks, true);
    if (locks || (int)call->arg[1] == F_SETLEASE)
        files_refuse_opens(locks);
}

static long route_connection(const struct call *call, struct connection *connection) {
    if (call->number == SYS_setsockopt)
        return controls_set_option(call, connection);
    drained_connection = NULL;
    if (call->number == SYS_fcntl || call->number == SYS_ioctl)
        return controls_command(call, connection);
    end_of_batch();
    if (call->number == SYS_getsockopt)
        return controls_get_option(call, connection);
    if (call->number == SYS_shutdown)
        return connection_shutdown(call, connection);
    connection_touch(connection);
    return call_pass(call);
}

static long route_outside(const struct call *call, struct connection *connection) {
    int fd = (int)call->arg[0];
    switch (call->number) {
    case SYS_close:
        if (descriptor_kind(fd) != KIND_FILE)
            end_of_run();
        if (connection)
            drained_connection = NULL;
        return numbers_close(call);
    case SYS_close_range:
        return numbers_close_range(call);
    case SYS_dup2:
    case SYS_dup3:
        return numbers_replace(call);
    case SYS_dup:
    case SYS_connect:
        connection_disown(fd);
        break;
    case SYS_splice:
        return splice_call(call);
    case SYS_accept:
    case SYS_accept4:
        return accept_connection(call);
    case SYS_socket:
        end_of_batch();
        return streams_create(call);
    case SYS_epoll_create:
    case SYS_epoll_create1:
        return watch_create(call);
    case SYS_chdir:
    case SYS_fchdir:
        return change_directory(call);
    case SYS_futex:
        if ((int)call->arg[1] == FUTEX_WAKE_PRIVATE)
            return call_pass(call);
        break;
    case SYS_setsockopt:
        /* A listener's connections inherit its options. */
        if (!connection && descriptor_kind(fd) != KIND_STREAM)
            descriptor_forget(fd);
        break;
    case SYS_fcntl:
        before_file_command(call);
        if (!connection && call_duplicates(call))
            connection_disown(fd);
        break;
    default:
        break;
    }
    return connection ? route_connection(call, connection) : flush_and_pass(call);
}

static long route_unknown(const struct call *call) {
    int first = (int)call->arg[0];
    if (call->number == SYS_prctl &&
        (first == PR_CAPBSET_DROP || first == PR_CAP_AMBIENT || first == PR_SET_SECUREBITS ||
         first == PR_SET_KEEPCAPS || first == PR_SET_NO_NEW_PRIVS))
        return change_identity(call);
    if (call->number == SYS_lsm_set_self_attr)
        files_refuse_all();
    if ((call->number == SYS_io_uring_enter || call->number == SYS_io_uring_setup) &&
        !LOAD(control.reason) && !program_rings_allow(call))
        fuse_stop(REASON_own_ring);
    if (call->number == SYS_fanotify_mark ||
        (call->number == SYS_inotify_add_watch &&
         (call->arg[2] & (IN_OPEN | IN_ACCESS | IN_CLOSE_NOWRITE))))
        files_refuse_opens(false);
    /* A kept file would make its file system busy. */
    if (call->number == SYS_umount2 || call->number == SYS_mount)
        files_make_room(0);
    mappings_before(call);
    end_of_batch();
    flush_all();
    long result = call_pass(call);
    if (call->number == SYS_io_uring_setup && result >= 0)
        program_rings_note(call, result);
    if (call->number != SYS_inotify_add_watch || result != -ENOSPC)
        return result;
    files_make_room(0);
    return call_pass(call);
}

long route_call(const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    int fd = (int)call->arg[0];
    struct connection *connection = facts.traits & FD(0) ? connection_of(fd) : NULL;
    switch ((enum effect)facts.effect) {
    case EFFECT_NONE:
        if (call->number == SYS_fstat || call->number == SYS_newfstatat)
            return look_at_file(call);
        if (call->number == SYS_epoll_ctl)
            return watch_change(call);
        if (facts.traits & MAPS_MEMORY)
            return change_memory(call);
        return call_pass(call);
    case EFFECT_RECEIVE:
        if (connection)
            return input_receive(call, connection);
        if (descriptor_kind(fd) != KIND_FILE)
            end_of_batch();
        return pass_transfer(call);
    case EFFECT_SEND:
        if (connection)
            return send_call(call, connection, fd);
        if (call->number == SYS_sendmsg || call->number == SYS_sendmmsg)
            numbers_before_passing(call);
        end_of_run();
        flush_own_uncorked();
        return pass_transfer(call);
    case EFFECT_WAIT:
        drained_connection = NULL;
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
