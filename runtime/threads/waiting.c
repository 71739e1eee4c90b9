#include "threads/waiting.h"

#include "fuse/fuse.h"
#include "fuse/sockets/connections.h"
#include "process/process.h"
#include "threads/carrier.h"
#include "threads/poller.h"

/* The real-time clock can be set, and a socket that is short of memory may never have news. So a
 * longer wait for either is left to the kernel. */
#define PATIENCE_NS (100 * MILLISECOND)

bool block_by_clock(clockid_t clock, long deadline) {
    if (clock == CLOCK_MONOTONIC || deadline == FOREVER)
        return carrier_block(deadline);
    long left = deadline - clock_read(clock);
    if (left > 0 && carrier_block(clock_now() + SMALLER(left, PATIENCE_NS)))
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

/* What is ready comes before a signal, as in the kernel. */
static long attempt_despite_signal(struct wait *wait) {
    void *signal = parking_hide();
    long result = wait->attempt(wait);
    parking_show(signal);
    return result;
}

/* Under the lock, a close comes either after the attempt, or before it and leaves a copy. */
static long attempt_with_file(struct wait *wait) {
    struct readiness *readiness = readiness_of(wait->watched->fd);
    lock_take(&readiness->lock);
    long result = attempt_despite_signal(wait);
    if (LIKELY(result >= 0))
        poller_unwatch(readiness);
    lock_release(&readiness->lock);
    return result;
}

/* This gives false at the deadline, as does the next. */
static bool await_on_carrier(const struct wait *wait) {
    if (waiting_news(wait) != wait->news)
        return wait->deadline == FOREVER || clock_now() < wait->deadline;
    long patience = wait->keeps_file && wait->watched->events == POLLOUT
                        ? deadline_after(PATIENCE_NS)
                        : FOREVER;
    if (carrier_block(SMALLER(wait->deadline, patience)))
        return true;
    if (wait->deadline <= patience)
        return false;
    carrier_go_home(COUNTER_home_for_wait);
    return true;
}

/* A poll goes by the number, so after a close it may miss the file. It must end by itself. */
static bool await_at_home(const struct wait *wait, bool *was_ready) {
    struct pollfd watched = {.fd = waiting_file(wait->watched->fd),
                             .events = wait->watched->events};
    struct timespec space;
    struct call call = {SYS_ppoll, {(long)&watched, 1}};
    /* Short of memory, the kernel reports room and still refuses the send. */
    if (*was_ready)
        sleep_ns(MILLISECOND / 10);
    timeout_set(&call, wait->deadline == FOREVER ? SECOND : time_until(wait->deadline), &space);
    flush_own();
    *was_ready = call_pass(&call) > 0;
    return time_until(wait->deadline);
}

long waiting_run(struct wait *wait) {
    if (!watch_all(wait)) {
        unwatch_all(wait);
        carrier_go_home(COUNTER_home_for_wait);
        if (!wait->goes_on_at_home)
            return NOW_AT_HOME;
        own_thread->kept_file = descriptor_hide_copy(wait->watched->fd, 0);
    }
    long result = NOT_YET;
    bool was_ready = false;
    for (bool in_time = true; result == NOT_YET && in_time;) {
        size_t before = wait->progress;
        in_time = own_carrier ? await_on_carrier(wait) : await_at_home(wait, &was_ready);
        wait->news = waiting_news(wait);
        result = wait->keeps_file ? attempt_with_file(wait) : attempt_despite_signal(wait);
        was_ready &= wait->progress == before;
        /* These are a kick's doing. */
        if (UNLIKELY(result == CALL_RESTART || result == -EINTR)) {
            carrier_go_home(COUNTER_home_for_wait);
            result = NOT_YET;
        }
        if (result == NOT_YET && in_time && !own_carrier &&
            (parking.signal || !wait->goes_on_at_home))
            result = NOW_AT_HOME;
    }
    if (result == NOW_AT_HOME)
        carrier_go_home(COUNTER_home_for_wait);
    if (!wait->keeps_file || result < 0)
        unwatch_all(wait);
    return result;
}

int waiting_file(int fd) {
    int kept = LOAD(own_thread->kept_file);
    return kept < 0 ? fd : kept;
}

/* To fuse, a hidden descriptor is not open. */
long waiting_pass(const struct call *call) {
    if (LIKELY(own_thread->kept_file < 0))
        return fuse_call(call);
    struct call redirected = *call;
    redirected.arg[0] = own_thread->kept_file;
    return call_pass(&redirected);
}

void waiting_end(void) {
    if (UNLIKELY(own_thread->kept_file >= 0))
        thread_drop_file(own_thread);
}

static void dismiss(struct thread **place, int fd) {
    struct thread *waiter = *place;
    if (!waiter)
        return;
    /* With no number to spare, its call fails as if it had come after the close. */
    if (waiter->keeps_file) {
        int copy = descriptor_hide_copy(fd, 0);
        STORE(waiter->kept_file, copy < 0 ? INT32_MAX : copy);
    }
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
    STORE(readiness->closes, readiness->closes + 1);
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
