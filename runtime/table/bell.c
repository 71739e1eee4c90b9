#include "table/bell.h"

#include <poll.h>

#define BELL_ENTRIES 2

bool bell_open(struct bell *bell, int fd) {
    *bell = (struct bell){.fd = fd};
    if (ring_open(&bell->ring, BELL_ENTRIES,
                  IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                      IORING_SETUP_TASKRUN_FLAG))
        return false;
    bell_reset(bell);
    return true;
}

void bell_close(struct bell *bell) {
    if (bell->ring)
        ring_close(bell->ring);
    *bell = (struct bell){0};
}

bool bell_is_silent(const struct bell *bell) {
    if (!bell->polling)
        return false;
    /* The flag first: the kernel clears it before it posts what the flag stood for. */
    const struct io_uring *queues = &bell->ring->queues;
    return !(LOAD(*queues->sq.kflags) & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) &&
           !io_uring_cq_ready(queues);
}

void bell_reset(struct bell *bell) {
    if (!bell->ring)
        return;
    struct io_uring *queues = &bell->ring->queues;
    if (!bell->polling) {
        io_uring_prep_poll_multishot(ring_entry(bell->ring, 0), bell->fd, POLLIN);
        bell->polling = ring_submit(bell->ring, 1) == 1;
    }
    SYS(io_uring_enter, queues->ring_fd, 0, 0, IORING_ENTER_GETEVENTS);
    for (struct io_uring_cqe completion; ring_reap(bell->ring, &completion);)
        bell->polling &= (completion.flags & IORING_CQE_F_MORE) != 0;
}
