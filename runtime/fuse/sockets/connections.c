#include "fuse/sockets/connections.h"

#include "fuse/sockets/send.h"
#include "fuse/sockets/trouble.h"

#include <sys/socket.h>

uint32_t connection_generation = 1;
uint32_t connection_doubt = 1;

/* Returns the locked owner, with nothing held and nothing to be held any more. */
static struct executor *stop_holding(struct connection *connection) {
    struct executor *owner = connection_lock(connection);
    if (connection->held)
        executor_flush_locked(owner);
    STORE(connection->generation, 0);
    return owner;
}

bool descriptor_forget(int fd) {
    struct connection *connection = connection_of(fd);
    bool changed = false;
    if (connection) {
        changed = send_uncork_for_close(connection);
        struct executor *owner = stop_holding(connection);
        changed |= connection->troubled;
        if (connection->troubled)
            trouble_orphan(connection, fd);
        lock_release(&owner->lock);
    }
    descriptor_set_kind(fd, KIND_UNKNOWN);
    return changed;
}

void connection_disown(int fd) {
    struct connection *connection = connection_of(fd);
    if (connection) {
        lock_release(&stop_holding(connection)->lock);
        trouble_settle(fd);
    } else if (descriptor_kind(fd) == KIND_POLLER) {
        descriptor_set_kind(fd, KIND_UNKNOWN);
    }
}

void connection_touch(struct connection *connection) {
    connection_flush(connection);
    STORE(connection->doubt, 0);
}

long connection_shutdown(const struct call *call, struct connection *connection) {
    int fd = (int)call->arg[0];
    int how = (int)call->arg[1];
    flush_own();
    struct executor *owner = stop_holding(connection);
    bool deferred = (how == SHUT_WR || how == SHUT_RDWR) && trouble_defer_shutdown(connection, fd);
    lock_release(&owner->lock);
    if (deferred)
        return how == SHUT_RDWR ? SYS(shutdown, fd, SHUT_RD) : 0;
    return call_pass(call);
}
