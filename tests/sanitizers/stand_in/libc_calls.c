/* The functions of libc that the scenarios use, each as the system call that glibc would make.
 * They replace the sanitizer's too, within which it would overlook Ferry's locks. */
#include "gate.h"

#include <fcntl.h>
#include <time.h>

static long make(const struct call *call) {
    const long *arg = call->arg;
    long result = stand_in_call
                      ? stand_in_call(call)
                      : arch_syscall(call->number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
    if (!sys_failed(result))
        return result;
    errno = (int)-result;
    return -1;
}

/* Every one takes six words, as the registers do. The label keeps it apart from libc's prototype.
 */
#define DEFINE(name, call)                                                       \
    EXPORTED long own_##name(long, long, long, long, long, long) __asm__(#name); \
    long own_##name(long a, long b, long c, long d, long e, long f) {            \
        (void)a, (void)b, (void)c, (void)d, (void)e, (void)f;                    \
        return make(call);                                                       \
    }
#define SAME(name) DEFINE(name, (&(struct call){SYS_##name, {a, b, c, d, e, f}}))
#define MASK_BYTES 8

/* clang-format off */
SAME(accept) SAME(accept4) SAME(access) SAME(bind) SAME(chdir) SAME(chmod) SAME(chown) SAME(chroot)
SAME(close) SAME(close_range) SAME(connect) SAME(copy_file_range) SAME(creat) SAME(dup) SAME(dup2)
SAME(dup3) SAME(epoll_create1) SAME(epoll_ctl) SAME(epoll_wait) SAME(fchdir) SAME(fchmod)
SAME(fcntl) SAME(flock) SAME(fsync) SAME(ftruncate) SAME(getsockname) SAME(getsockopt)
SAME(inotify_add_watch) SAME(inotify_init1) SAME(ioctl) SAME(kill) SAME(link) SAME(listen)
SAME(lseek) SAME(memfd_create) SAME(mkdir) SAME(mmap) SAME(mount) SAME(mprotect) SAME(mremap)
SAME(msync) SAME(munmap) SAME(nanosleep) SAME(openat) SAME(pidfd_open) SAME(pipe2) SAME(poll)
SAME(read) SAME(readlink) SAME(readv) SAME(recvfrom) SAME(recvmsg) SAME(rename) SAME(renameat2)
SAME(sched_yield) SAME(select) SAME(sendfile) SAME(sendmsg) SAME(sendto) SAME(setfsuid) SAME(setns)
SAME(setsockopt) SAME(shutdown) SAME(socket) SAME(socketpair) SAME(splice) SAME(statfs) SAME(statx)
SAME(symlink) SAME(timerfd_create) SAME(truncate) SAME(unlink) SAME(unshare) SAME(utimensat)
SAME(write) SAME(writev)
    /* clang-format on */

    DEFINE(epoll_pwait, CALL(epoll_pwait, a, b, c, d, e, MASK_BYTES)) DEFINE(eventfd,
                                                                             CALL(eventfd2, a, b))
        DEFINE(fstat, CALL(newfstatat, a, "", b, AT_EMPTY_PATH)) DEFINE(fstatat, CALL(newfstatat, a,
                                                                                      b, c, d))
            DEFINE(lstat, CALL(newfstatat, AT_FDCWD, a, b, AT_SYMLINK_NOFOLLOW))
                DEFINE(open, CALL(openat, AT_FDCWD, a, b, c)) DEFINE(pipe, CALL(pipe2, a))
                    DEFINE(pread, CALL(pread64, a, b, c, d)) DEFINE(pwrite,
                                                                    CALL(pwrite64, a, b, c, d))
                        DEFINE(pwritev,
                               CALL(pwritev, a, b, c, d)) DEFINE(recv, CALL(recvfrom, a, b, c, d))
                            DEFINE(send, CALL(sendto, a, b, c, d))
                                DEFINE(setrlimit, CALL(prlimit64, 0, a, b))
                                    DEFINE(signalfd, CALL(signalfd4, a, b, MASK_BYTES, c))
                                        DEFINE(stat, CALL(newfstatat, AT_FDCWD, a, b))
                                            DEFINE(umount, CALL(umount2, a))
                                                DEFINE(usleep,
                                                       CALL(nanosleep,
                                                            (&(struct timespec){
                                                                (unsigned)a / 1000000,
                                                                (unsigned)a % 1000000 * 1000L})))
                                                    DEFINE(waitpid, CALL(wait4, a, b, c))

                                                        EXPORTED
    long own_syscall(long, long, long, long, long, long, long) __asm__("syscall");
long own_syscall(long number, long a, long b, long c, long d, long e, long f) {
    return make(&(struct call){number, {a, b, c, d, e, f}});
}
