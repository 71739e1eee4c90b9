/*
 * liburing as a careful programmer would use it: the ring and the files are registered, offsets
 * take the place of seeks, and entries are linked only where one needs the other's data.
 */
#include "options.h"
#include "way.h"

#include <err.h>
#include <liburing.h>
#include <string.h>
#include <sys/syscall.h>

enum { ENTRIES = 4 * MOST_IN_BATCH, MOST_DESCRIPTORS = 1024 };
enum { SQPOLL_IDLE_MS = 2, LOOKS_BEFORE_SLEEP = 4000 };

static struct io_uring ring;
static unsigned in_flight;

static void must(int result, const char *what) {
    if (result < 0)
        errx(1, "%s: %s", what, strerror(-result));
}

/* Each descriptor gets the slot of its own number. */
static void register_files(void) {
    int slots[MOST_DESCRIPTORS];
    int count = 0;
    for (int i = 0; i < the_round.count; i++) {
        int descriptor = the_round.calls[i].args[0];
        while (count <= descriptor && count < MOST_DESCRIPTORS)
            slots[count++] = -1;
        slots[descriptor % MOST_DESCRIPTORS] = descriptor;
    }
    must(io_uring_register_files(&ring, slots, count), "io_uring_register_files");
}

static void open_ring(struct io_uring_params *parameters) {
    must(io_uring_queue_init_params(ENTRIES, &ring, parameters), "io_uring_queue_init");
    must(io_uring_register_ring_fd(&ring), "io_uring_register_ring_fd");
    register_files();
}

static void prepare(const struct call *call, unsigned flags) {
    struct io_uring_sqe *entry = io_uring_get_sqe(&ring);
    int slot = call->args[0];
    void *buffer = (void *)call->args[1];
    long size = call->args[2];
    switch (call->number) {
    case SYS_read:
    case SYS_pread64:
        io_uring_prep_read(entry, slot, buffer, size, call->position);
        break;
    case SYS_write:
    case SYS_pwrite64:
        io_uring_prep_write(entry, slot, buffer, size, call->position);
        break;
    case SYS_sendto:
        io_uring_prep_send(entry, slot, buffer, size, MSG_DONTWAIT);
        break;
    default: /* The ring's own empty call. */
        io_uring_prep_nop(entry);
        io_uring_sqe_set_data(entry, NULL);
        return;
    }
    io_uring_sqe_set_flags(entry, flags | IOSQE_FIXED_FILE);
    io_uring_sqe_set_data(entry, (void *)call);
}

static void prepare_all(const struct call *calls, int count) {
    for (int i = 0; i < count; i++) {
        if (calls[i].number == SYS_lseek)
            continue;
        prepare(&calls[i], the_round.is_chain && i < count - 1 ? IOSQE_IO_LINK : 0);
        in_flight++;
    }
}

/* It spins only for a while: a write goes to a kernel worker, which may need this core. */
static void wait_for(unsigned count) {
    struct io_uring_cqe *first;
    for (long looks = 0; io_uring_cq_ready(&ring) < count; looks++)
        if (looks >= LOOKS_BEFORE_SLEEP)
            must(io_uring_wait_cqe_nr(&ring, &first, count), "io_uring_wait_cqe_nr");
}

static void collect(int count) {
    static const struct call nop = {.expected = 0};
    wait_for(count);
    unsigned head;
    int seen = 0;
    struct io_uring_cqe *done;
    io_uring_for_each_cqe(&ring, head, done) {
        const struct call *call = io_uring_cqe_get_data(done);
        expect(call ? call : &nop, done->res);
        if (++seen == count)
            break;
    }
    io_uring_cq_advance(&ring, count);
    in_flight -= count;
}

static void open_uring(void) {
    open_ring(&(struct io_uring_params){
        .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN,
    });
}

static void post_uring(const struct call *calls, int count) {
    prepare_all(calls, count);
    while (io_uring_cq_ready(&ring) < in_flight)
        must(io_uring_submit_and_wait(&ring, in_flight), "io_uring_submit_and_wait");
    collect(in_flight);
}

const struct way uring_way = {.name = "liburing", .post = post_uring, .open = open_uring};

static void open_sqpoll(void) {
    open_ring(&(struct io_uring_params){
        .flags = IORING_SETUP_SQPOLL | IORING_SETUP_SQ_AFF,
        .sq_thread_cpu = options.syscall_core,
        .sq_thread_idle = SQPOLL_IDLE_MS,
    });
}

static void post_sqpoll(const struct call *calls, int count) {
    prepare_all(calls, count);
    must(io_uring_submit(&ring), "io_uring_submit");
}

static bool are_all_done(void) {
    return io_uring_cq_ready(&ring) == in_flight;
}

const struct way sqpoll_way = {"sqpoll", post_sqpoll, open_sqpoll, are_all_done, collect};
