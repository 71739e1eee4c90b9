#include "threads/waiting.h"

#include "fuse/fuse.h"
#include "fuse/sockets/connections.h"
#include "process/process.h"
#include "threads/carrier.h"
#include "threads/poller.h"

/* The real-time clock can be set, so a longer wait for it is left to the kernel. */
#define REAL_TIME_PATIENCE_NS (100 * MILLISECOND)

bool block_by_clock(clockid_t clock, long deadline) {
    if (clock == CLOCK_MONOTONIC || deadline == FOREVER)
        return carrier_block(deadline);
    long left = deadline - clock_read(clock);
    if (left > 0 && carrier_block(clock_now() + SMALLER(left, REAL_TIME_PATIENCE_NS)))
        return true;
    if (clock_read(clock) >= deadline)
        return false;
    carrier_go_home(COUNTER_home_for_wait);
    return true;
}

static struct readiness *readiness_of(int fd) {
    struct descriptor *entry = descriptor_find(fd);
    return entry ? &entry->readiness : NULL;
}

uint64_t waiting_news(const struct wait *wait) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < wait->count; i++) {
        const struct readiness *readiness = readiness_of(wait->watched[i].fd);
        sum += readiness ? LOAD(readiness->news) : 0;
    }
    return sum;
}

static void unwatch_all(const struct wait *wait) {
    for (unsigned i = 0; i < wait->count; i++) {
        struct readiness *readiness = readiness_of(wait->watched[i].fd);
        if (readiness) {
            lock_take(&readiness->lock);
            poller_unwatch(readiness);
            lock_release(&readiness->lock);
        }
    }
}

static bool watch_all(const struct wait *wait) {
    bool watching = true;
    own_thread->keeps_file = wait->keeps_file;
    for (unsigned i = 0; i < wait->count && watching; i++) {
        int fd = wait->watched[i].fd;
        struct descriptor *entry = descriptor_kind(fd) < KIND_LENT ? descriptor_make(fd) : NULL;
        if (!entry)
            return false;
        lock_take(&entry->readiness.lock);
        STORE(entry->readiness.in_use, true);
        watching = poller_watch(&entry->readiness, &wait->watched[i]);
        lock_release(&entry->readiness.lock);
    }
    return watching;
}

/* What is ready comes before a signal, as in the kernel. No other can arrive while one is parked.
 */
static long attempt_despite_signal(struct wait *wait) {
    void *signal = parking.signal;
    if (signal)
        parking.signal = NULL;
    long result = wait->attempt(wait);
    if (signal)
        parking.signal = signal;
    return result;
}

/* Under the lock, a close comes either after the attempt, or before it and leaves a copy. */
static long attempt_with_file(struct wait *wait, bool is_last) {
    struct readiness *readiness = readiness_of(wait->watched->fd);
    lock_take(&readiness->lock);
    bool closed = readiness->reader != own_thread && readiness->writer != own_thread;
    long result = closed ? CALL_RESTART : attempt_despite_signal(wait);
    if (result != NOT_YET || is_last)
        poller_unwatch(readiness);
    lock_release(&readiness->lock);
    return result;
}

long waiting_run(struct wait *wait) {
    long result = CALL_RESTART;
    bool in_time = true;
    bool watching = watch_all(wait);
    for (bool is_last = !watching; !is_last;) {
        if (waiting_news(wait) == wait->news)
            in_time = carrier_block(wait->deadline);
        else if (wait->deadline != FOREVER)
            in_time = clock_now() < wait->deadline;
        is_last = !in_time || !own_carrier;
        wait->news = waiting_news(wait);
        result = wait->keeps_file ? attempt_with_file(wait, is_last) : attempt_despite_signal(wait);
        is_last |= result != NOT_YET;
    }
    if (!wait->keeps_file || !watching)
        unwatch_all(wait);
    wait->kept_file = own_thread->kept_file;
    own_thread->kept_file = -1;
    /* The last two are a kick's doing. */
    if ((result == NOT_YET && in_time) || result == CALL_RESTART || result == -EINTR) {
        carrier_go_home(COUNTER_home_for_wait);
        return NOW_AT_HOME;
    }
    return result;
}

/* To fuse, a hidden descriptor is not open. */
long waiting_pass(const struct wait *wait, const struct call *call) {
    if (wait->kept_file < 0)
        return fuse_call(call);
    struct call redirected = *call;
    redirected.arg[0] = wait->kept_file;
    return call_pass(&redirected);
}

long waiting_poll(const struct wait *wait) {
    struct pollfd watched = *wait->watched;
    struct timespec space;
    struct call call = {SYS_ppoll, {(long)&watched, 1}};
    timeout_set(&call, time_until(wait->deadline), &space);
    if (wait->kept_file >= 0)
        watched.fd = wait->kept_file;
    long ready = wait->kept_file < 0 ? fuse_call(&call) : call_pass(&call);
    return ready > 0 ? watched.revents : ready;
}

void waiting_end(const struct wait *wait) {
    if (wait->kept_file >= 0 && descriptor_kind(wait->kept_file) == KIND_HIDDEN)
        descriptor_close_own(wait->kept_file);
}

static void dismiss(struct thread **place, int fd) {
    struct thread *waiter = *place;
    if (!waiter)
        return;
    if (waiter->keeps_file)
        waiter->kept_file = descriptor_hide_copy(fd, 0);
    STORE(*place, NULL);
    thread_summon(waiter, COUNTER_home_for_wait);
}

static void forget(struct readiness *readiness) {
    readiness->interest = 0;
    readiness->class = CLASS_UNKNOWN;
    readiness->eventful = false;
    readiness->quiet_at = 0;
    readiness->knows_timeouts = false;
}

void waiting_before_close(int fd) {
    struct readiness *readiness = readiness_of(fd);
    if (!readiness || !LOAD(readiness->in_use))
        return;
    lock_take(&readiness->lock);
    const struct connection *connection = connection_of(fd);
    /* Only the last close of a file ends its registration. */
    if (!connection || !connection_holdable(connection) || readiness->reader || readiness->writer)
        poller_remove(readiness, fd);
    dismiss(&readiness->reader, fd);
    dismiss(&readiness->writer, fd);
    forget(readiness);
    STORE(readiness->in_use, false);
    lock_release(&readiness->lock);
}

/* A thread may have come to the old file meanwhile, or to a new one with the same number. */
void waiting_after_close(int fd) {
    struct readiness *readiness = readiness_of(fd);
    if (!readiness || !LOAD(readiness->in_use))
        return;
    lock_take(&readiness->lock);
    forget(readiness);
    if (readiness->reader)
        thread_summon(readiness->reader, COUNTER_home_for_wait);
    if (readiness->writer)
        thread_summon(readiness->writer, COUNTER_home_for_wait);
    lock_release(&readiness->lock);
}
