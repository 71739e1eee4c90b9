#include "table/ring.h"

#include "calls/calls.h"
#include "process/descriptors.h"
#include "process/process.h"

#include <liburing.h>

/* liburing's compiled functions may use vector registers, so only its inline ones run here
 * without call_library. */
struct ring {
    struct io_uring queues;
    unsigned entries;
    int error;
    int pid; /* of the process that uses it */
};

static void set_up(void *argument) {
    struct ring *ring = argument;
    ring->error = io_uring_queue_init(ring->entries, &ring->queues, 0);
}

static void unmap(struct ring *ring) {
    struct io_uring_sq *submissions = &ring->queues.sq;
    if (submissions->sqes) {
        pages_unmap(submissions->sqes, ring->entries * sizeof *submissions->sqes);
        /* Both queues share one mapping since Linux 5.4. */
        pages_unmap(submissions->ring_ptr, submissions->ring_sz);
    }
    pages_unmap(ring, sizeof *ring);
}

int ring_open(struct ring **opened, unsigned entries) {
    struct ring *ring = pages_map(sizeof *ring);
    if (!ring)
        return -ENOMEM;
    *ring = (struct ring){.entries = entries, .error = -ENOMEM, .pid = control.pid};
    call_library(set_up, ring);
    int error = ring->error;
    if (error) {
        pages_unmap(ring, sizeof *ring);
        return error;
    }
    int visible = ring->queues.ring_fd;
    ring->queues.ring_fd = descriptor_hide_copy(visible);
    SYS(close, visible);
    if (ring->queues.ring_fd < 0) {
        STORE(stray_interrupts, true);
        unmap(ring);
        return -EMFILE;
    }
    *opened = ring;
    return 0;
}

void ring_close(struct ring *ring) {
    /* The kernel tears a ring down later, and then interrupts each thread that has used it. */
    if (ring->pid == control.pid)
        STORE(stray_interrupts, true);
    descriptor_close_hidden(ring->queues.ring_fd);
    unmap(ring);
}

static bool prepare(struct io_uring_sqe *entry, const struct call *call) {
    const long *arg = call->arg;
    /* Without MSG_DONTWAIT the ring would wait for room, whatever the socket's mode. */
    if (RING_OPERATION(facts_of(call->number).traits) != IORING_OP_SEND || arg[4] ||
        !(arg[3] & MSG_DONTWAIT))
        return false;
    io_uring_prep_send(entry, (int)arg[0], (const void *)arg[1], arg[2], (int)arg[3]);
    return true;
}

unsigned ring_run(struct ring *ring, const struct call *calls, long *results, unsigned count) {
    struct io_uring_sq *submissions = &ring->queues.sq;
    unsigned head = *submissions->khead;
    unsigned prepared = 0;
    for (; prepared < count; prepared++) {
        struct io_uring_sqe *entry = &submissions->sqes[(head + prepared) & (ring->entries - 1)];
        if (!prepare(entry, &calls[prepared]))
            break;
        entry->user_data = prepared;
    }
    /* Only the enter below reads the tail, so what it does not take can be withdrawn. */
    STORE(*submissions->ktail, head + prepared);
    SYS(io_uring_enter, ring->queues.ring_fd, prepared, 0, 0);
    unsigned taken = LOAD(*submissions->khead) - head;
    STORE(*submissions->ktail, head + taken);
    COUNT(ring_entries);

    for (unsigned reaped = 0; reaped < taken;) {
        unsigned at = 0;
        unsigned seen = 0;
        struct io_uring_cqe *completion = NULL;
        io_uring_for_each_cqe(&ring->queues, at, completion) {
            results[completion->user_data] = completion->res;
            seen++;
        }
        io_uring_cq_advance(&ring->queues, seen);
        reaped += seen;
        if (reaped < taken)
            SYS(io_uring_enter, ring->queues.ring_fd, 0, 1, IORING_ENTER_GETEVENTS);
    }
    COUNT_MANY(sends_batched, taken > 1 ? taken : 0);
    return taken;
}
