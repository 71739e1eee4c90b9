#include "api/async/readiness.h"

#include "calls/timeouts.h"
#include "control/host.h"

#include <signal.h>

/* The kernel then never interrupts the thread. It sets a flag, and the work waits for an enter. */
#define RING_FLAGS \
    (IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_TASKRUN_FLAG)

#define POLL_SHARE 32 /* of the thread's time, at most, for polls that find nothing */
#define LONGEST_POLL_PAUSE (1000 * CYCLES_PER_US)

#define PAUSE_NS MILLISECOND
#define PAUSE_IN_CYCLES (1000 * CYCLES_PER_US)

static void unmap_ring(struct readiness *readiness) {
    const struct io_uring_sq *submissions = &readiness->ring.sq;
    pages_unmap(submissions->sqes, submissions->ring_entries * sizeof *submissions->sqes);
    pages_unmap(submissions->ring_ptr, submissions->ring_sz);
}

/* Once registered it needs no descriptor, so the program can neither see nor close it. The kernel
 * frees it with the thread. */
static bool open_ring(struct readiness *readiness) {
    struct io_uring *ring = &readiness->ring;
    if (host_has_seccomp_filter() || io_uring_queue_init(FERRY_PAGE_ENTRIES, ring, RING_FLAGS))
        return false;
    bool is_registered = io_uring_register_ring_fd(ring) == 1;
    SYS(close, ring->ring_fd);
    if (!is_registered)
        unmap_ring(readiness);
    return is_registered;
}

/* After anything but an interruption or the end of a wait, polls take over. */
static void check_enter(struct readiness *readiness, int result) {
    if (result >= 0 || result == -EINTR || result == -ETIME)
        return;
    unmap_ring(readiness);
    readiness->ring_state = RING_UNAVAILABLE;
}

void readiness_watch(struct readiness *readiness, uint8_t entry, int fd, short events) {
    static struct __kernel_timespec pause = {0, PAUSE_NS};
    unsigned place = readiness->count++;
    readiness->watched[place] = (struct pollfd){fd, events, 0};
    readiness->entry_at[place] = entry;
    readiness->place_of[entry] = (uint8_t)place;
    if (fd == ONLY_A_PAUSE && !readiness->pause_end)
        readiness->pause_end = arch_cycles() + PAUSE_IN_CYCLES;
    if (UNLIKELY(readiness->ring_state == RING_UNTRIED))
        readiness->ring_state = open_ring(readiness) ? RING_OPEN : RING_UNAVAILABLE;
    if (readiness->ring_state != RING_OPEN)
        return;
    /* The ring has a place for every entry. */
    struct io_uring_sqe *request = io_uring_get_sqe(&readiness->ring);
    if (fd == ONLY_A_PAUSE)
        io_uring_prep_timeout(request, &pause, 0, 0);
    else
        io_uring_prep_poll_add(request, fd, events);
    io_uring_sqe_set_data64(request, entry);
}

void readiness_arm(struct readiness *readiness) {
    while (readiness->ring_state == RING_OPEN && io_uring_sq_ready(&readiness->ring))
        check_enter(readiness, io_uring_submit(&readiness->ring));
}

static uint8_t unwatch(struct readiness *readiness, unsigned place) {
    uint8_t entry = readiness->entry_at[place];
    unsigned last = --readiness->count;
    readiness->watched[place] = readiness->watched[last];
    readiness->entry_at[place] = readiness->entry_at[last];
    readiness->place_of[readiness->entry_at[place]] = (uint8_t)place;
    return entry;
}

static unsigned collect_by_ring(struct readiness *readiness, long patience, uint8_t *entries) {
    struct io_uring *ring = &readiness->ring;
    struct io_uring_cqe *completion = NULL;
    struct __kernel_timespec time = {patience / SECOND, patience % SECOND};
    if (!io_uring_cq_ready(ring))
        check_enter(readiness, patience ? io_uring_wait_cqe_timeout(ring, &completion, &time)
                                        : io_uring_get_events(ring));
    if (readiness->ring_state != RING_OPEN)
        return 0;
    unsigned count = 0;
    unsigned head = 0;
    io_uring_for_each_cqe(ring, head, completion) {
        entries[count++] = unwatch(readiness, readiness->place_of[completion->user_data]);
    }
    io_uring_cq_advance(ring, count);
    return count;
}

static unsigned collect_by_poll(struct readiness *readiness, long patience, uint8_t *entries) {
    struct timespec time =
        timespec_of(readiness->pause_end ? SMALLER(patience, PAUSE_NS) : patience);
    uint64_t start = arch_cycles();
    long ready = SYS(ppoll, readiness->watched, readiness->count, &time, NULL, _NSIG / 8);
    uint64_t end = arch_cycles();
    /* One that was preempted says nothing of the cost. */
    uint64_t cost = SMALLER(end - start, readiness->last_poll_took);
    readiness->last_poll_took = end - start;
    readiness->next_poll =
        end + (ready || patience ? 0 : SMALLER(cost * POLL_SHARE, LONGEST_POLL_PAUSE));
    bool ends_pause = readiness->pause_end && end >= readiness->pause_end;
    if ((!ready && !ends_pause) || ready == -EINTR)
        return 0;
    if (ends_pause)
        readiness->pause_end = 0;
    /* If it cannot tell, each call finds out for itself. */
    unsigned count = 0;
    for (unsigned place = readiness->count; place-- > 0;)
        if (ready < 0 || readiness->watched[place].revents ||
            (ends_pause && readiness->watched[place].fd == ONLY_A_PAUSE))
            entries[count++] = unwatch(readiness, place);
    return count;
}

unsigned readiness_collect(struct readiness *readiness, long patience, uint8_t *entries) {
    return readiness->ring_state == RING_OPEN ? collect_by_ring(readiness, patience, entries)
                                              : collect_by_poll(readiness, patience, entries);
}

void readiness_close(struct readiness *readiness, bool is_inherited) {
    if (readiness->ring_state == RING_OPEN) {
        struct io_uring *ring = &readiness->ring;
        /* From Linux 6.3. Before that it lasts as long as the thread, which can have 16. */
        struct io_uring_rsrc_update place = {.offset = ring->enter_ring_fd};
        if (!is_inherited)
            SYS(io_uring_register, ring->enter_ring_fd, IORING_UNREGISTER_RING_FDS | 1U << 31,
                &place, 1);
        unmap_ring(readiness);
    }
    readiness->ring_state = RING_UNTRIED;
    readiness->count = 0;
}
