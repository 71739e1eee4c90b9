#include "fuse/sockets/watch.h"

#include "fuse/sockets/connections.h"
#include "process/process.h"
#include "rules/controls.h"

#include <sys/single_threaded.h>

struct deferred_watch deferred_watch;

long watch_create(const struct call *call) {
    static uint32_t last_serial;
    uint32_t generation = LOAD(connection_generation);
    long fd = call_pass(call);
    struct descriptor *entry = fd >= 0 ? descriptor_make((int)fd) : NULL;
    if (entry) {
        entry->poller =
            (struct poller){__atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED), generation};
        STORE(entry->kind, KIND_POLLER);
    }
    return fd;
}

/* Tells epoll sets apart, or is 0 for one that another process may use. */
static uint32_t serial_of(int epoll_fd) {
    if (descriptor_kind(epoll_fd) != KIND_POLLER)
        return 0;
    const struct poller *poller = &descriptor_find(epoll_fd)->poller;
    return poller->generation == LOAD(connection_generation) ? poller->serial : 0;
}

/* Whether the registration that Ferry has noted is certainly the kernel's. */
static bool is_known(const struct connection *connection) {
    return connection->epoll_fd >= 0 && connection->epoll_serial &&
           connection->epoll_serial == serial_of(connection->epoll_fd) &&
           connection_holdable(connection);
}

bool watch_is_level_triggered(const struct connection *connection) {
    return is_known(connection) && deferred_watch.connection != connection &&
           events_report_input_again(connection->watch.events);
}

static long tell_kernel(struct connection *connection, int epoll_fd, int operation, int fd,
                        struct epoll_event watch) {
    /* Under the lock, so that a flush cannot put the old registration back. That had better be this
     * thread's lock than the one that all unowned connections share. */
    if (!LOAD(connection->owner) && executor_own()) {
        connection_claim(connection, own_executor);
        lock_release(&own_executor->lock);
    }
    struct executor *owner = connection_lock(connection);
    long result = SYS(epoll_ctl, epoll_fd, operation, fd, &watch);
    if (result == 0) {
        connection->epoll_fd = operation == EPOLL_CTL_DEL ? -1 : epoll_fd;
        connection->epoll_serial = serial_of(epoll_fd);
        connection->watch = watch;
    }
    lock_release(&owner->lock);
    return result;
}

void watch_apply(void) {
    struct connection *connection = deferred_watch.connection;
    if (!connection)
        return;
    deferred_watch.connection = NULL;
    tell_kernel(connection, connection->epoll_fd,
                deferred_watch.removed ? EPOLL_CTL_DEL : EPOLL_CTL_MOD, deferred_watch.fd,
                deferred_watch.wanted);
}

/* Takes a change that is bound to succeed upon itself. False if the kernel must be told now. */
static bool absorb(struct connection *connection, int operation, int fd, struct epoll_event watch) {
    bool deferred = deferred_watch.connection == connection;
    bool registered = !deferred || !deferred_watch.removed;
    bool removes = operation == EPOLL_CTL_DEL;
    if (!watch_may_wait(operation, registered, connection->watch.events, watch.events))
        return false;
    if (!removes && watch.events == connection->watch.events &&
        watch.data.u64 == connection->watch.data.u64) {
        COUNT_MANY(control_calls_dropped, 1 + deferred);
        if (deferred)
            deferred_watch.connection = NULL;
        return true;
    }
    if (!__libc_single_threaded)
        return false;
    if (!deferred)
        watch_apply();
    COUNT_MANY(control_calls_dropped, deferred);
    deferred_watch = (struct deferred_watch){connection, fd, removes, watch};
    return true;
}

long watch_change(const struct call *call) {
    int epoll_fd = (int)call->arg[0];
    int operation = (int)call->arg[1];
    int fd = (int)call->arg[2];
    struct connection *connection = connection_of(fd);
    struct epoll_event watch = {0};
    /* To an outer set, even a change that changes nothing can be an edge. */
    if (!connection)
        connection_disown(fd);
    if (!connection || (operation != EPOLL_CTL_DEL && !FETCH(watch, call->arg[3])))
        return call_pass(call);
    if (connection->epoll_fd == epoll_fd && is_known(connection) && ENABLED(control) &&
        process_accelerates() && absorb(connection, operation, fd, watch))
        return 0;
    watch_apply();
    /* Ferry follows one registration, which it needs to report errors and to close in time. */
    if (connection->epoll_fd >= 0 && connection->epoll_fd != epoll_fd)
        connection_disown(fd);
    return tell_kernel(connection, epoll_fd, operation, fd, watch);
}
