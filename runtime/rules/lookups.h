/* Which look-ups and mappings of files may be kept, and what can be done with a kept file. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define LONGEST_KEPT_PATH 223
#define LARGEST_MAPPING (8UL << 20)

#define KERNEL_O_LARGEFILE 0100000
#define KEEPABLE_FLAGS (O_NONBLOCK | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | KERNEL_O_LARGEFILE)
#define STAT_FLAGS (AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT)

/* If so, the path is the second argument. */
static inline bool lookup_is_at(long number) {
    return number == SYS_openat || number == SYS_newfstatat;
}

/* The flags of an open that could stand in for this open or stat, or -1. */
static inline int lookup_flags(long number, const long *arg) {
    bool at = lookup_is_at(number);
    if (number == SYS_open || number == SYS_openat)
        return (int)arg[at + 1] & ~KEEPABLE_FLAGS ? -1 : (int)arg[at + 1];
    int flags = at ? (int)arg[3] : number == SYS_lstat ? AT_SYMLINK_NOFOLLOW : 0;
    if (flags & ~STAT_FLAGS)
        return -1;
    return O_PATH | O_CLOEXEC | (flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
}

static inline bool mapping_may_be_kept(const long *arg) {
    return !arg[0] && arg[1] && (unsigned long)arg[1] <= LARGEST_MAPPING && arg[2] == PROT_READ &&
           (arg[3] == MAP_SHARED || arg[3] == MAP_PRIVATE) && !arg[5];
}

enum use { USE_RECALLS, USE_LOOKS, USE_READS, USE_MOVES };

/* What a call without a path does to the kept file that is its `argument`. */
static inline enum use loan_use(long number, const long *arg, int argument) {
    switch (number) {
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_statx:
        return USE_LOOKS;
    case SYS_pread64:
    case SYS_preadv:
    case SYS_fadvise64:
        return USE_READS;
    case SYS_mmap:
        return arg[2] & PROT_EXEC ? USE_RECALLS : USE_READS;
    case SYS_read:
    case SYS_readv:
    case SYS_lseek:
        return USE_MOVES;
    case SYS_sendfile:
        return argument != 1 ? USE_RECALLS : arg[2] ? USE_READS : USE_MOVES;
    default:
        return USE_RECALLS;
    }
}
