#include "threads/calls/classes.h"

#include "calls/timeouts.h"
#include "fuse/classify.h"
#include "fuse/sockets/connections.h"
#include "threads/thread.h"

#include <fcntl.h>
#include <sys/socket.h>

bool uses_delicate_descriptors;
bool uses_odd_options;
bool uses_lingering;

enum descriptor_class class_of(int fd) {
    enum descriptor_kind kind = descriptor_kind(fd);
    if (kind >= KIND_LENT)
        return kind == KIND_LENT ? CLASS_FILE : CLASS_OTHER;
    struct descriptor *entry = descriptor_find(fd);
    if (LIKELY(entry && entry->readiness.class))
        return entry->readiness.class;
    entry = descriptor_make(fd);
    if (!entry)
        return CLASS_OTHER;
    lock_take(&entry->readiness.lock);
    __atomic_store_n(&entry->readiness.in_use, true, __ATOMIC_SEQ_CST);
    enum descriptor_class class = classify(fd);
    /* A signalfd looks like any other event descriptor. */
    if (class == CLASS_PIPE && LOAD(uses_delicate_descriptors))
        class = CLASS_OTHER;
    entry->readiness.class = class;
    lock_release(&entry->readiness.lock);
    return class ? class : CLASS_OTHER;
}

const struct connection *private_connection(int fd) {
    const struct connection *connection = connection_of(fd);
    return connection && connection_holdable(connection) ? connection : NULL;
}

bool is_nonblocking(int fd) {
    const struct connection *connection = private_connection(fd);
    return connection ? connection->nonblocking : SYS(fcntl, fd, F_GETFL) & O_NONBLOCK;
}

static long ask_timeout(int fd, bool sending) {
    struct timeval time = {0};
    socklen_t size = sizeof time;
    SYS(getsockopt, fd, SOL_SOCKET, sending ? SO_SNDTIMEO : SO_RCVTIMEO, &time, &size);
    if ((!time.tv_sec && !time.tv_usec) || time.tv_sec > UINT32_MAX)
        return FOREVER;
    return time.tv_sec * SECOND + time.tv_usec * 1000;
}

long socket_timeout(int fd, bool sending) {
    if (sending || !private_connection(fd))
        return ask_timeout(fd, sending);
    struct readiness *readiness = &descriptor_find(fd)->readiness;
    if (!LOAD(readiness->knows_timeouts)) {
        readiness->receive_timeout = ask_timeout(fd, false);
        STORE(readiness->knows_timeouts, true);
    }
    return readiness->receive_timeout;
}

void classes_note_option(const struct call *call) {
    struct descriptor *entry = descriptor_find((int)call->arg[0]);
    struct linger linger = {0};
    if ((int)call->arg[1] != SOL_SOCKET)
        return;
    if (entry)
        STORE(entry->readiness.knows_timeouts, false);
    long seconds = 0;
    if ((int)call->arg[2] == SO_RCVLOWAT ||
        (((int)call->arg[2] == SO_RCVTIMEO || (int)call->arg[2] == SO_SNDTIMEO) &&
         FETCH(seconds, call->arg[3]) && seconds < 0))
        STORE(uses_odd_options, true);
    if ((int)call->arg[2] == SO_LINGER && FETCH(linger, call->arg[3]) && linger.l_onoff &&
        linger.l_linger)
        STORE(uses_lingering, true);
}

/* A poll of the set would poll the file too, which in /proc can use its event up. */
void classes_note_registration(const struct call *call) {
    int fd = (int)call->arg[2];
    if ((int)call->arg[1] == EPOLL_CTL_ADD && class_of(fd) == CLASS_OTHER)
        classes_note_delicate();
}

void classes_note_delicate(void) {
    if (!__atomic_exchange_n(&uses_delicate_descriptors, true, __ATOMIC_SEQ_CST))
        threads_summon_all(COUNTER_home_for_wait);
}

/* A read stops short at the mark, and the poller may never see that there was one. */
void classes_note_urgent(int fd) {
    struct descriptor *entry = descriptor_find(fd);
    if (entry)
        STORE(entry->readiness.eventful, true);
}
