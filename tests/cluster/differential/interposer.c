#include "interposer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define NONE (-1)
#define HUGE_SIZE (1UL << 30)

static struct fault fault;
static struct traffic unused, *traffic = &unused;
static void (*after_write)(void);
static long moved[2];

void interpose(struct fault new_fault, struct traffic *new_traffic, void (*new_after_write)(void)) {
    fault = new_fault;
    traffic = new_traffic;
    after_write = new_after_write;
    moved[OUT] = moved[IN] = 0;
}

static long position_of(enum direction direction, int fd, const off_t *offset) {
    int error = errno;
    struct stat status;
    bool is_file = !fstat(fd, &status) && S_ISREG(status.st_mode);
    errno = error;
    if (!is_file)
        return moved[direction];
    if (direction == OUT && (fcntl(fd, F_GETFL) & O_APPEND))
        return status.st_size;
    return offset ? *offset : lseek(fd, 0, SEEK_CUR);
}

/* How many of the bytes may move, or -1 with errno. */
static long allow(enum direction direction, long position, long size) {
    if (!fault.kind || fault.direction != direction || !size || position + size <= fault.position)
        return size;
    if (position < fault.position)
        return fault.position - position;
    if (fault.kind == SHORT_ONCE || (fault.kind == ERROR_ONCE && position > fault.position))
        return size;
    fault.kind = fault.kind == ERROR_ONCE ? NO_FAULT : fault.kind;
    errno = fault.error;
    return -1;
}

static long account(enum direction direction, long position, long size, long result, int way) {
    if (size && traffic->span_count[direction] < MOST_SPANS)
        traffic->spans[direction][traffic->span_count[direction]++] =
            (struct span){position, position + size};
    if (result <= 0)
        return result;
    moved[direction] += result;
    if (way != NONE)
        traffic->ways[way]++;
    return result;
}

struct call {
    enum direction direction;
    long number;
    int way;
    int fd;
    const off_t *offset;
    int flags;
};

static long make(const struct call *call, struct iovec *pieces, int count) {
    long offset = call->offset ? *call->offset : 0;
    if (call->number == SYS_sendmsg)
        return syscall(SYS_sendmsg, call->fd,
                       &(struct msghdr){.msg_iov = pieces, .msg_iovlen = count}, call->flags);
    if (call->number == SYS_sendto)
        return syscall(SYS_sendto, call->fd, pieces->iov_base, pieces->iov_len, call->flags, 0, 0L);
    if (call->number == SYS_writev || call->number == SYS_pwritev || call->number == SYS_readv ||
        call->number == SYS_preadv)
        return syscall(call->number, call->fd, pieces, count, offset, 0L);
    return syscall(call->number, call->fd, pieces->iov_base, pieces->iov_len, offset);
}

static long transfer(struct call call, const struct iovec *pieces, int count) {
    struct iovec allowed[IOV_MAX];
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        allowed[i] = pieces[i];
        size += pieces[i].iov_len;
    }
    /* To cut it would make a good call of a bad one. */
    if (size > HUGE_SIZE)
        return make(&call, allowed, count);
    long position = position_of(call.direction, call.fd, call.offset);
    long left = allow(call.direction, position, (long)size);
    if (left < 0)
        return -1;
    bool is_cut = left < (long)size;
    for (int i = 0; i < count; i++) {
        allowed[i].iov_len = allowed[i].iov_len < (size_t)left ? allowed[i].iov_len : (size_t)left;
        left -= (long)allowed[i].iov_len;
    }
    long result = make(&call, allowed, count);
    /* A vector that a bad pointer ends earlier has not met it. */
    if (fault.kind == SHORT_ONCE && is_cut && position + result == fault.position)
        fault.kind = NO_FAULT;
    if (call.direction == OUT && after_write)
        after_write();
    return account(call.direction, position, (long)size, result, call.way);
}

#define ONE(bytes, size) &(struct iovec){(void *)(bytes), size}, 1

ssize_t write(int fd, const void *bytes, size_t size) {
    return transfer((struct call){OUT, SYS_write, NONE, fd, NULL, 0}, ONE(bytes, size));
}

ssize_t writev(int fd, const struct iovec *pieces, int count) {
    return transfer((struct call){OUT, SYS_writev, WRITEV, fd, NULL, 0}, pieces, count);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    return transfer((struct call){OUT, SYS_pwrite64, PWRITE, fd, &offset, 0}, ONE(bytes, size));
}

ssize_t pwritev(int fd, const struct iovec *pieces, int count, off_t offset) {
    return transfer((struct call){OUT, SYS_pwritev, PWRITEV, fd, &offset, 0}, pieces, count);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags) {
    return transfer((struct call){OUT, SYS_sendto, NONE, fd, NULL, flags}, ONE(bytes, size));
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    return transfer((struct call){OUT, SYS_sendmsg, SENDMSG, fd, NULL, flags}, message->msg_iov,
                    (int)message->msg_iovlen);
}

ssize_t read(int fd, void *bytes, size_t size) {
    return transfer((struct call){IN, SYS_read, NONE, fd, NULL, 0}, ONE(bytes, size));
}

ssize_t readv(int fd, const struct iovec *pieces, int count) {
    return transfer((struct call){IN, SYS_readv, READV, fd, NULL, 0}, pieces, count);
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset) {
    return transfer((struct call){IN, SYS_pread64, PREAD, fd, &offset, 0}, ONE(bytes, size));
}

ssize_t preadv(int fd, const struct iovec *pieces, int count, off_t offset) {
    return transfer((struct call){IN, SYS_preadv, PREADV, fd, &offset, 0}, pieces, count);
}

/* libc's own would go round the stand-ins. No generated call overflows. */
ssize_t __read_chk(int fd, void *bytes, size_t size, __attribute__((unused)) size_t room) {
    return read(fd, bytes, size);
}

ssize_t __pread_chk(int fd, void *bytes, size_t size, off_t offset,
                    __attribute__((unused)) size_t room) {
    return pread(fd, bytes, size, offset);
}

ssize_t copy_file_range(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
                        unsigned flags) {
    long position = position_of(OUT, to, to_offset);
    long allowed = allow(IN, position_of(IN, from, from_offset), (long)size);
    if (allowed < 0 || (allowed = allow(OUT, position, allowed)) < 0)
        return -1;
    long result = syscall(SYS_copy_file_range, from, from_offset, to, to_offset, allowed, flags);
    return account(OUT, position, allowed, result, COPY);
}

/* Only counted: stdio's own writes cannot be reached, and meet real limits alone. */
size_t fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
    traffic->ways[FWRITE]++;
    return (fwrite_unlocked)(bytes, size, count, stream);
}
