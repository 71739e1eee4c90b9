#include "base/sys.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

struct counter_slot unread_counters;
THREAD_LOCAL struct counter_slot *thread_counters = &unread_counters;

void *pages_map(size_t size) {
    long pages = SYS(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return sys_failed(pages) ? NULL : (void *)pages;
}

void pages_unmap(void *pages, size_t size) {
    SYS(munmap, pages, size);
}

long clock_ask(int clock) {
    struct timespec now = {0};
    SYS(clock_gettime, clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

long monotonic_ns(void) {
    return clock_ask(CLOCK_MONOTONIC);
}

void sleep_ns(long duration) {
    struct timespec time = {duration / SECOND, duration % SECOND};
    SYS(clock_nanosleep, CLOCK_MONOTONIC, 0, &time, NULL);
}

long read_small_file(const char *path, char *buffer, size_t size) {
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fd;
    long length = SYS(read, fd, buffer, size - 1);
    SYS(close, fd);
    buffer[length > 0 ? length : 0] = '\0';
    return length;
}

bool same_file(const char *path, const char *other_path) {
    struct stat one = {0};
    struct stat other = {0};
    return !SYS(newfstatat, AT_FDCWD, path, &one, 0) &&
           !SYS(newfstatat, AT_FDCWD, other_path, &other, 0) && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
