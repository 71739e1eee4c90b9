#include "process/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

/* The kernel's table grows with the highest number in use, and fork copies it. */
#define HIGHEST_HIDDEN 32768
#define HIDDEN_STEP 32

struct descriptor_chunk *descriptor_chunks[DESCRIPTOR_CHUNKS];
unsigned descriptor_limit;
int hidden_descriptors;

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

int descriptor_hide_copy(int fd) {
    struct rlimit limit = {0};
    SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    long top = (long)SMALLER(limit.rlim_cur, HIGHEST_HIDDEN);
    for (long base = top - HIDDEN_STEP; base >= top / 2; base -= HIDDEN_STEP) {
        int copy = (int)SYS(fcntl, fd, F_DUPFD_CLOEXEC, base);
        if (copy == -EMFILE)
            continue;
        if (copy >= 0 && descriptor_set_kind(copy, KIND_HIDDEN)) {
            __atomic_add_fetch(&hidden_descriptors, 1, __ATOMIC_RELEASE);
            return copy;
        }
        if (copy >= 0)
            SYS(close, copy);
        break;
    }
    return -1;
}

void descriptor_close_hidden(int fd) {
    descriptor_set_kind(fd, KIND_UNKNOWN);
    SYS(close, fd);
    __atomic_sub_fetch(&hidden_descriptors, 1, __ATOMIC_RELEASE);
}
