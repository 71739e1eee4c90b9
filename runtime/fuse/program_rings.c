#include "fuse/program_rings.h"

#include "process/descriptors.h"

#include <linux/io_uring.h>
#include <sys/stat.h>

#define MOST_RINGS 64

/* None of these changes where the entries are, or lets the kernel take them unasked. */
#define PLAIN_SETUP                                                                            \
    (IORING_SETUP_IOPOLL | IORING_SETUP_CQSIZE | IORING_SETUP_CLAMP | IORING_SETUP_ATTACH_WQ | \
     IORING_SETUP_SUBMIT_ALL | IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG |         \
     IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | SETUP_NO_SQARRAY)
#define SETUP_NO_SQARRAY (1U << 16)

/* Such an entry looks its descriptor up later, or not at all. */
#define AWKWARD_ENTRY (IOSQE_FIXED_FILE | IOSQE_IO_DRAIN | IOSQE_IO_LINK | IOSQE_IO_HARDLINK)

struct program_ring {
    unsigned entries;
    bool has_array;
    struct io_sqring_offsets offsets;
    long queue; /* the program's mappings */
    long submissions;
};

static struct program_ring rings[MOST_RINGS];
static unsigned rings_made;

static struct program_ring *ring_of(int fd) {
    return descriptor_kind(fd) == KIND_RING ? descriptor_find(fd)->ring : NULL;
}

static bool is_harmless(const struct io_uring_sqe *entry) {
    struct stat status = {0};
    switch (entry->opcode) {
    case IORING_OP_NOP:
        return true;
    case IORING_OP_READ:
    case IORING_OP_READV:
    case IORING_OP_READ_FIXED:
    case IORING_OP_WRITE:
    case IORING_OP_WRITEV:
    case IORING_OP_WRITE_FIXED:
    case IORING_OP_FSYNC:
        return !(entry->flags & AWKWARD_ENTRY) &&
               (descriptor_kind(entry->fd) == KIND_FILE ||
                (descriptor_kind(entry->fd) == KIND_UNKNOWN && !SYS(fstat, entry->fd, &status) &&
                 S_ISREG(status.st_mode)));
    default:
        return false;
    }
}

static bool submits_nothing_else(const struct program_ring *ring, unsigned count) {
    unsigned head = 0;
    unsigned tail = 0;
    if (!FETCH(head, ring->queue + ring->offsets.head) ||
        !FETCH(tail, ring->queue + ring->offsets.tail))
        return false;
    for (count = SMALLER(count, ring->entries); count && head != tail; count--, head++) {
        unsigned index = head % ring->entries;
        struct io_uring_sqe entry;
        if ((ring->has_array &&
             !FETCH(index, ring->queue + ring->offsets.array + index * sizeof index)) ||
            index >= ring->entries || !FETCH(entry, ring->submissions + index * sizeof entry) ||
            !is_harmless(&entry))
            return false;
    }
    return true;
}

bool program_rings_allow(const struct call *call) {
    if (call->number == SYS_io_uring_setup) {
        uint32_t flags = 0;
        return FETCH(flags, call->arg[1] + offsetof(struct io_uring_params, flags)) &&
               !(flags & ~PLAIN_SETUP);
    }
    const struct program_ring *ring = ring_of((int)call->arg[0]);
    return ring && ring->queue && ring->submissions &&
           !(call->arg[3] & IORING_ENTER_REGISTERED_RING) &&
           submits_nothing_else(ring, (unsigned)call->arg[1]);
}

static void note_setup(int fd, const struct io_uring_params *parameters) {
    unsigned index = __atomic_fetch_add(&rings_made, 1, __ATOMIC_RELAXED);
    struct descriptor *entry = index < MOST_RINGS ? descriptor_make(fd) : NULL;
    if (!entry)
        return;
    rings[index] = (struct program_ring){
        .entries = parameters->sq_entries,
        .has_array = !(parameters->flags & SETUP_NO_SQARRAY),
        .offsets = parameters->sq_off,
    };
    entry->ring = &rings[index];
    STORE(entry->kind, KIND_RING);
}

void program_rings_note(const struct call *call, long result) {
    if (call->number == SYS_io_uring_setup) {
        note_setup((int)result, (const struct io_uring_params *)call->arg[1]);
        return;
    }
    struct program_ring *ring = ring_of((int)call->arg[4]);
    if (ring && call->arg[5] == IORING_OFF_SQ_RING)
        ring->queue = result;
    if (ring && call->arg[5] == IORING_OFF_SQES)
        ring->submissions = result;
}
