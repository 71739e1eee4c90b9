#include "fuse/sockets/controls.h"

#include "calls/calls.h"
#include "fuse/sockets/connections.h"
#include "fuse/sockets/send.h"
#include "fuse/sockets/trouble.h"
#include "process/process.h"
#include "rules/controls.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* Nobody else can have changed the socket. */
static bool may_drop(const struct connection *connection) {
    return connection_holdable(connection) && ENABLED(control) && process_accelerates();
}

static bool changes_nothing(const struct connection *connection, int name, bool on) {
    return option_changes_nothing(name, on, connection->corked, connection->nodelay,
                                  LOAD(connection->kernel_more) || LOAD(connection->held));
}

long controls_set_option(const struct call *call, struct connection *connection) {
    int fd = (int)call->arg[0];
    int level = (int)call->arg[1];
    int name = (int)call->arg[2];
    int value = 0;
    bool is_followed = option_is_followed(level, name) && (int)call->arg[4] >= (int)sizeof value &&
                       FETCH(value, call->arg[3]);
    if (is_followed && changes_nothing(connection, name, value) && may_drop(connection) &&
        !LOAD(connection->troubled)) {
        COUNT(control_calls_dropped);
        return 0;
    }
    if (is_followed && name == TCP_CORK &&
        (value ? send_cork(connection, fd) : send_uncork(connection)))
        return 0;
    flush_own();
    if (!option_is_harmless(level, name))
        connection_disown(fd);
    connection_flush(connection);
    long result = call_pass(call);
    if (result == 0 && is_followed && name == TCP_CORK)
        connection->corked = connection->kernel_corked = value;
    if (result == 0 && is_followed && name == TCP_NODELAY)
        connection->nodelay = value ? NODELAY_ON : NODELAY_OFF;
    if (level == SOL_SOCKET && name == SO_SNDBUF)
        STORE(connection->room, 0);
    return result;
}

long controls_get_option(const struct call *call, struct connection *connection) {
    connection_touch(connection);
    long result = call_pass(call);
    if (result == 0 && (int)call->arg[1] == SOL_SOCKET && (int)call->arg[2] == SO_ERROR) {
        struct executor *owner = connection_lock(connection);
        int error = trouble_take_error(connection, (int)call->arg[0]);
        lock_release(&owner->lock);
        if (error)
            guarded_copy((void *)call->arg[3], &error, *(socklen_t *)call->arg[4]);
    }
    return result;
}

/* The result of a command that Ferry can answer, or -1. */
static long known_result(const struct call *call, const struct connection *connection) {
    int on = 0;
    bool sets_blocking = call->number == SYS_ioctl && (unsigned)call->arg[1] == FIONBIO;
    if (connection->other_flags || (sets_blocking && !FETCH(on, call->arg[2])))
        return -1;
    return command_known_result(call->number, call->arg, on, connection->nonblocking);
}

long controls_command(const struct call *call, struct connection *connection) {
    bool is_fcntl = call->number == SYS_fcntl;
    unsigned command = (unsigned)call->arg[1];
    long known = may_drop(connection) ? known_result(call, connection) : -1;
    if (known >= 0) {
        COUNT(control_calls_dropped);
        return known;
    }
    flush_own();
    if (call_duplicates(call))
        connection_disown((int)call->arg[0]);
    connection_flush(connection);
    long result = call_pass(call);
    if (result != 0)
        return result;
    if (is_fcntl && command == F_SETFL) {
        connection->nonblocking = call->arg[2] & O_NONBLOCK;
        connection->other_flags = (int)call->arg[2] & ~(O_ACCMODE | O_NONBLOCK);
    }
    if (!is_fcntl && command == FIOASYNC)
        connection->other_flags = true;
    if (!is_fcntl && command == FIONBIO)
        connection->nonblocking = *(const int *)call->arg[2];
    if (!is_fcntl && (command == SIOCOUTQ || command == SIOCOUTQNSD) &&
        LOAD(connection->troubled)) {
        struct executor *owner = connection_lock(connection);
        *(int *)call->arg[2] += trouble_backlog_bytes(connection);
        lock_release(&owner->lock);
    }
    return result;
}
