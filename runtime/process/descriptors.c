#include "process/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>

/* The kernel's table grows with the highest number in use, and fork copies it. */
#define HIGHEST_HIDDEN 32768

struct descriptor_chunk *descriptor_chunks[DESCRIPTOR_CHUNKS];
unsigned descriptor_limit;
int own_descriptors;
int lowest_hidden = INT_MAX;
static int next_hidden = INT_MAX; /* a hint: the numbers above it are taken */

struct descriptor *descriptor_make(int fd) {
    unsigned index = (unsigned)fd / DESCRIPTORS_PER_CHUNK;
    if (index >= DESCRIPTOR_CHUNKS)
        return NULL;
    if (!LOAD(descriptor_chunks[index])) {
        struct descriptor_chunk *none = NULL;
        struct descriptor_chunk *chunk = pages_map(sizeof *chunk);
        if (!chunk)
            return NULL;
        if (!__atomic_compare_exchange_n(&descriptor_chunks[index], &none, chunk, false,
                                         __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            pages_unmap(chunk, sizeof *chunk);
    }
    unsigned limit = LOAD(descriptor_limit);
    while (limit <= (unsigned)fd &&
           !__atomic_compare_exchange_n(&descriptor_limit, &limit, fd + 1, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return descriptor_find(fd);
}

bool descriptor_set_kind(int fd, enum descriptor_kind kind) {
    struct descriptor *entry = kind == KIND_UNKNOWN ? descriptor_find(fd) : descriptor_make(fd);
    if (entry)
        STORE(entry->kind, kind);
    return entry;
}

int descriptor_next_known(unsigned fd) {
    for (; fd < LOAD(descriptor_limit); fd++) {
        if (!descriptor_find((int)fd))
            fd |= DESCRIPTORS_PER_CHUNK - 1;
        else if (descriptor_kind((int)fd) != KIND_UNKNOWN)
            return (int)fd;
    }
    return -1;
}

int descriptor_own(long fd, enum descriptor_kind kind) {
    if (fd < 0)
        return -1;
    if (!descriptor_set_kind((int)fd, kind)) {
        SYS(close, fd);
        return -1;
    }
    __atomic_add_fetch(&own_descriptors, 1, __ATOMIC_RELEASE);
    return (int)fd;
}

void descriptor_disown(int fd) {
    descriptor_set_kind(fd, KIND_UNKNOWN);
    __atomic_sub_fetch(&own_descriptors, 1, __ATOMIC_RELEASE);
    if (fd != LOAD(lowest_hidden))
        return;
    do
        fd = descriptor_next_known(fd + 1);
    while (fd >= 0 && !descriptor_is_hidden(fd));
    STORE(lowest_hidden, fd >= 0 ? fd : INT_MAX);
}

int descriptor_hide_copy(int fd, int least) {
    struct rlimit limit = {0};
    SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    int top = (int)SMALLER(limit.rlim_cur, HIGHEST_HIDDEN);
    int bottom = LARGER(top / 2, least);
    for (int wanted = SMALLER(LOAD(next_hidden), top - 1); wanted >= bottom; wanted--) {
        if (descriptor_kind(wanted) != KIND_UNKNOWN)
            continue;
        long copy = SYS(fcntl, fd, F_DUPFD_CLOEXEC, wanted);
        if (copy == -EMFILE) {
            /* The program has these. */
            wanted -= HIDDEN_MARGIN;
            continue;
        }
        STORE(next_hidden, wanted - 1);
        if (copy >= 0 && copy < LOAD(lowest_hidden))
            STORE(lowest_hidden, (int)copy);
        return descriptor_own(copy, KIND_HIDDEN);
    }
    STORE(next_hidden, INT_MAX);
    return -1;
}

int descriptor_hide(long fd) {
    if (fd < 0)
        return -1;
    int hidden = descriptor_hide_copy((int)fd, 0);
    SYS(close, fd);
    return hidden;
}

void descriptor_close_own(int fd) {
    if (descriptor_is_hidden(fd) && fd > LOAD(next_hidden))
        STORE(next_hidden, fd);
    descriptor_disown(fd);
    SYS(close, fd);
}

void descriptors_reserve(void) {
    int fd = descriptor_hide(SYS(openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC));
    if (fd >= 0)
        descriptor_close_own(fd);
}
