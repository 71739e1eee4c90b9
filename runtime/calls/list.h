/*
 * The one description of each system call: X(name, effect, traits).
 * A call that is not listed is EFFECT_UNKNOWN. Calls are grouped by effect, then by subject.
 */
#pragma once

#define FERRY_CALLS(X)                                   \
    X(brk, NONE, 0)                                      \
    X(mmap, NONE, FD(4) | GATE | MAPS_MEMORY)            \
    X(munmap, NONE, GATE | MAPS_MEMORY)                  \
    X(mprotect, NONE, GATE | MAPS_MEMORY)                \
    X(pkey_mprotect, NONE, GATE | MAPS_MEMORY)           \
    X(mremap, NONE, GATE | MAPS_MEMORY)                  \
    X(mincore, NONE, 0)                                  \
    X(madvise, NONE, GATE | MAPS_MEMORY)                 \
    X(getpid, NONE, 0)                                   \
    X(getppid, NONE, 0)                                  \
    X(gettid, NONE, 0)                                   \
    X(getuid, NONE, 0)                                   \
    X(geteuid, NONE, 0)                                  \
    X(getgid, NONE, 0)                                   \
    X(getegid, NONE, 0)                                  \
    X(getcpu, NONE, 0)                                   \
    X(getcwd, NONE, 0)                                   \
    X(getrandom, NONE, 0)                                \
    X(getrusage, NONE, 0)                                \
    X(getrlimit, NONE, 0)                                \
    X(times, NONE, 0)                                    \
    X(uname, NONE, 0)                                    \
    X(sysinfo, NONE, 0)                                  \
    X(time, NONE, 0)                                     \
    X(gettimeofday, NONE, 0)                             \
    X(clock_gettime, NONE, 0)                            \
    X(clock_getres, NONE, 0)                             \
    X(sched_getaffinity, NONE, 0)                        \
    X(alarm, NONE, 0)                                    \
    X(setitimer, NONE, 0)                                \
    X(rt_sigaction, NONE, GATE)                          \
    X(rt_sigprocmask, NONE, GATE)                        \
    X(rt_sigreturn, NONE, GATE)                          \
    X(rt_sigpending, NONE, GATE)                         \
    X(sigaltstack, NONE, GATE)                           \
    X(set_robust_list, NONE, 0)                          \
    X(rseq, NONE, 0)                                     \
    X(arch_prctl, NONE, GATE)                            \
    X(stat, NONE, LOOKS_UP | PATH)                       \
    X(lstat, NONE, LOOKS_UP | PATH)                      \
    X(fstat, NONE, FD(0))                                \
    X(newfstatat, NONE, FD(0) | LOOKS_UP | PATH)         \
    X(statx, NONE, FD(0) | PATH)                         \
    X(access, NONE, PATH)                                \
    X(faccessat, NONE, FD(0) | PATH)                     \
    X(faccessat2, NONE, FD(0) | PATH)                    \
    X(readlink, NONE, PATH)                              \
    X(readlinkat, NONE, FD(0) | PATH)                    \
    X(statfs, NONE, PATH)                                \
    X(fstatfs, NONE, FD(0))                              \
    X(fadvise64, NONE, FD(0))                            \
    X(getsockname, NONE, FD(0))                          \
    X(epoll_ctl, NONE, FD(0) | FD(2))                    \
    X(read, RECEIVE, FD(0))                              \
    X(readv, RECEIVE, FD(0))                             \
    X(pread64, RECEIVE, FD(0))                           \
    X(preadv, RECEIVE, FD(0))                            \
    X(preadv2, RECEIVE, FD(0))                           \
    X(recvfrom, RECEIVE, FD(0))                          \
    X(recvmsg, RECEIVE, FD(0) | ANY_FD)                  \
    X(recvmmsg, RECEIVE, FD(0) | ANY_FD)                 \
    X(write, SEND, FD(0))                                \
    X(writev, SEND, FD(0))                               \
    X(pwritev2, SEND, FD(0))                             \
    X(sendto, SEND, FD(0) | RING(SEND))                  \
    X(sendmsg, SEND, FD(0) | ANY_FD)                     \
    X(sendmmsg, SEND, FD(0) | ANY_FD)                    \
    X(sendfile, SEND, FD(0) | FD(1))                     \
    X(poll, WAIT, ANY_FD)                                \
    X(ppoll, WAIT, MASK(3) | ANY_FD)                     \
    X(select, WAIT, ANY_FD)                              \
    X(pselect6, WAIT, MASK_BEHIND(5) | ANY_FD)           \
    X(epoll_wait, WAIT, FD(0))                           \
    X(epoll_pwait, WAIT, FD(0) | MASK(4))                \
    X(epoll_pwait2, WAIT, FD(0) | MASK(4))               \
    X(open, OUTSIDE, NEW_FD | LOOKS_UP | PATH)           \
    X(openat, OUTSIDE, FD(0) | NEW_FD | LOOKS_UP | PATH) \
    X(openat2, OUTSIDE, FD(0) | NEW_FD | PATH)           \
    X(creat, OUTSIDE, NEW_FD | PATH)                     \
    X(close, OUTSIDE, FD(0))                             \
    X(close_range, OUTSIDE, GATE | ANY_FD)               \
    X(dup, OUTSIDE, FD(0) | NEW_FD)                      \
    X(dup2, OUTSIDE, FD(0) | ANY_FD)                     \
    X(dup3, OUTSIDE, FD(0) | ANY_FD)                     \
    X(fcntl, OUTSIDE, FD(0))                             \
    X(ioctl, OUTSIDE, FD(0) | ANY_FD)                    \
    X(pipe, OUTSIDE, NEW_FD)                             \
    X(pipe2, OUTSIDE, NEW_FD)                            \
    X(eventfd2, OUTSIDE, NEW_FD)                         \
    X(epoll_create, OUTSIDE, NEW_FD)                     \
    X(epoll_create1, OUTSIDE, NEW_FD)                    \
    X(timerfd_create, OUTSIDE, NEW_FD)                   \
    X(inotify_init, OUTSIDE, NEW_FD)                     \
    X(signalfd4, OUTSIDE, FD(0) | NEW_FD)                \
    X(inotify_init1, OUTSIDE, NEW_FD)                    \
    X(memfd_create, OUTSIDE, NEW_FD)                     \
    X(socket, OUTSIDE, NEW_FD)                           \
    X(socketpair, OUTSIDE, NEW_FD)                       \
    X(accept, OUTSIDE, FD(0) | NEW_FD)                   \
    X(accept4, OUTSIDE, FD(0) | NEW_FD)                  \
    X(bind, OUTSIDE, FD(0))                              \
    X(listen, OUTSIDE, FD(0))                            \
    X(connect, OUTSIDE, FD(0))                           \
    X(shutdown, OUTSIDE, FD(0))                          \
    X(getsockopt, OUTSIDE, FD(0))                        \
    X(setsockopt, OUTSIDE, FD(0))                        \
    X(getpeername, OUTSIDE, FD(0))                       \
    X(splice, OUTSIDE, FD(0) | FD(2))                    \
    X(pwrite64, OUTSIDE, FD(0))                          \
    X(pwritev, OUTSIDE, FD(0))                           \
    X(lseek, OUTSIDE, FD(0))                             \
    X(getdents64, OUTSIDE, FD(0) | PATH)                 \
    X(flock, OUTSIDE, FD(0))                             \
    X(fsync, OUTSIDE, FD(0))                             \
    X(fdatasync, OUTSIDE, FD(0))                         \
    X(ftruncate, OUTSIDE, FD(0))                         \
    X(fallocate, OUTSIDE, FD(0))                         \
    X(fchmod, OUTSIDE, FD(0))                            \
    X(fchown, OUTSIDE, FD(0))                            \
    X(copy_file_range, OUTSIDE, FD(0) | FD(2))           \
    X(timerfd_settime, OUTSIDE, FD(0))                   \
    X(unlink, OUTSIDE, PATH)                             \
    X(unlinkat, OUTSIDE, FD(0) | PATH)                   \
    X(rename, OUTSIDE, PATH)                             \
    X(mkdir, OUTSIDE, PATH)                              \
    X(chdir, OUTSIDE, PATH)                              \
    X(fchdir, OUTSIDE, FD(0))                            \
    X(umask, OUTSIDE, 0)                                 \
    X(futex, OUTSIDE, 0)                                 \
    X(sched_yield, OUTSIDE, 0)                           \
    X(nanosleep, OUTSIDE, 0)                             \
    X(clock_nanosleep, OUTSIDE, 0)                       \
    X(pause, OUTSIDE, 0)                                 \
    X(wait4, OUTSIDE, 0)                                 \
    X(waitid, OUTSIDE, 0)                                \
    X(rt_sigsuspend, OUTSIDE, MASK(0))                   \
    X(rt_sigtimedwait, OUTSIDE, 0)                       \
    X(io_pgetevents, OUTSIDE, MASK_BEHIND(5) | ANY_FD)   \
    X(setuid, IDENTITY, 0)                               \
    X(setgid, IDENTITY, 0)                               \
    X(setreuid, IDENTITY, 0)                             \
    X(setregid, IDENTITY, 0)                             \
    X(setresuid, IDENTITY, 0)                            \
    X(setresgid, IDENTITY, 0)                            \
    X(setfsuid, IDENTITY, 0)                             \
    X(setfsgid, IDENTITY, 0)                             \
    X(setgroups, IDENTITY, 0)                            \
    X(capset, IDENTITY, 0)                               \
    X(unshare, IDENTITY, GATE)                           \
    X(setns, IDENTITY, 0)                                \
    X(chroot, IDENTITY, 0)                               \
    X(pivot_root, IDENTITY, 0)                           \
    X(shmat, UNKNOWN, GATE | MAPS_MEMORY)                \
    X(clone, UNKNOWN, GATE)                              \
    X(clone3, UNKNOWN, GATE)                             \
    X(fork, UNKNOWN, GATE)                               \
    X(vfork, UNKNOWN, GATE)                              \
    X(execve, UNKNOWN, GATE)                             \
    X(execveat, UNKNOWN, GATE)                           \
    X(exit, UNKNOWN, GATE)                               \
    X(exit_group, UNKNOWN, GATE)                         \
    X(eventfd, UNKNOWN, NEW_FD)                          \
    X(signalfd, UNKNOWN, NEW_FD)                         \
    X(pidfd_open, UNKNOWN, NEW_FD)                       \
    X(pidfd_getfd, UNKNOWN, NEW_FD)                      \
    X(fanotify_init, UNKNOWN, NEW_FD)                    \
    X(perf_event_open, UNKNOWN, NEW_FD)                  \
    X(userfaultfd, UNKNOWN, NEW_FD)                      \
    X(mq_open, UNKNOWN, NEW_FD)                          \
    X(open_by_handle_at, UNKNOWN, NEW_FD)                \
    X(memfd_secret, UNKNOWN, NEW_FD)                     \
    X(open_tree, UNKNOWN, NEW_FD)                        \
    X(fsopen, UNKNOWN, NEW_FD)                           \
    X(fsmount, UNKNOWN, NEW_FD)                          \
    X(fspick, UNKNOWN, NEW_FD)                           \
    X(kill, UNKNOWN, GATE)                               \
    X(rt_sigqueueinfo, UNKNOWN, GATE)                    \
    X(prctl, UNKNOWN, GATE)                              \
    X(seccomp, UNKNOWN, GATE)                            \
    X(landlock_restrict_self, UNKNOWN, GATE)
