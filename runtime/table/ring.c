#include "table/ring.h"

#include "process/descriptors.h"
#include "process/process.h"

static void set_up(void *argument) {
    struct ring *ring = argument;
    ring->error = io_uring_queue_init(ring->entries, &ring->queues, ring->flags);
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

int ring_open(struct ring **opened, unsigned entries, unsigned flags) {
    struct ring *ring = pages_map(sizeof *ring);
    if (!ring)
        return -ENOMEM;
    *ring = (struct ring){.entries = entries, .flags = flags, .error = -ENOMEM, .pid = control.pid};
    call_library(set_up, ring);
    int error = ring->error;
    if (error) {
        pages_unmap(ring, sizeof *ring);
        return error;
    }
    ring->queues.ring_fd = descriptor_hide(ring->queues.ring_fd);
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
    descriptor_close_own(ring->queues.ring_fd);
    unmap(ring);
}

struct io_uring_sqe *ring_entry(struct ring *ring, unsigned index) {
    struct io_uring_sq *submissions = &ring->queues.sq;
    return &submissions->sqes[(*submissions->khead + index) & (ring->entries - 1)];
}

unsigned ring_submit(struct ring *ring, unsigned count) {
    struct io_uring_sq *submissions = &ring->queues.sq;
    unsigned head = *submissions->khead;
    /* Only the enter below reads the tail, so it can be moved back. */
    STORE(*submissions->ktail, head + count);
    SYS(io_uring_enter, ring->queues.ring_fd, count, 0, 0);
    unsigned taken = LOAD(*submissions->khead) - head;
    STORE(*submissions->ktail, head + taken);
    return taken;
}

bool ring_reap(struct ring *ring, struct io_uring_cqe *completion) {
    const struct io_uring_cq *completions = &ring->queues.cq;
    if (!io_uring_cq_ready(&ring->queues))
        return false;
    *completion = completions->cqes[*completions->khead & completions->ring_mask];
    io_uring_cq_advance(&ring->queues, 1);
    return true;
}
