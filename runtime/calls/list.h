/*
 * The one description of each system call: X(name, effect, traits).
 * A call that is not listed is EFFECT_UNKNOWN. Calls are grouped by effect, then by subject.
 */
#pragma once

#define FERRY_CALLS(X)                                               \
    X(brk, NONE, ANY_THREAD | CALLER_ONLY)                           \
    X(mmap, NONE, FD(4) | GATE | MAPS_MEMORY)                        \
    X(munmap, NONE, GATE | MAPS_MEMORY | DISK)                       \
    X(mprotect, NONE, GATE | MAPS_MEMORY)                            \
    X(pkey_mprotect, NONE, GATE | MAPS_MEMORY)                       \
    X(mremap, NONE, GATE | MAPS_MEMORY | DISK)                       \
    X(mincore, NONE, ANY_THREAD)                                     \
    X(madvise, NONE, GATE | MAPS_MEMORY | DISK)                      \
    X(getpid, NONE, ANY_THREAD)                                      \
    X(getppid, NONE, ANY_THREAD)                                     \
    X(gettid, NONE, CALLER_ONLY)                                     \
    X(getuid, NONE, ANY_THREAD)                                      \
    X(geteuid, NONE, ANY_THREAD)                                     \
    X(getgid, NONE, ANY_THREAD)                                      \
    X(getegid, NONE, ANY_THREAD)                                     \
    X(getcpu, NONE, ANY_THREAD | CALLER_ONLY)                        \
    X(getcwd, NONE, ANY_THREAD)                                      \
    X(getrandom, NONE, 0)                                            \
    X(getrusage, NONE, TELLS_TIME | MAY_NAME_CALLER)                 \
    X(getrlimit, NONE, ANY_THREAD)                                   \
    X(times, NONE, TELLS_TIME)                                       \
    X(uname, NONE, ANY_THREAD)                                       \
    X(sysinfo, NONE, ANY_THREAD)                                     \
    X(time, NONE, ANY_THREAD)                                        \
    X(gettimeofday, NONE, ANY_THREAD)                                \
    X(clock_gettime, NONE, TELLS_TIME | MAY_NAME_CALLER)             \
    X(clock_getres, NONE, ANY_THREAD)                                \
    X(sched_getaffinity, NONE, CALLER_ONLY)                          \
    X(alarm, NONE, 0)                                                \
    X(setitimer, NONE, 0)                                            \
    X(rt_sigaction, NONE, GATE | CALLER_ONLY)                        \
    X(rt_sigprocmask, NONE, GATE | CALLER_ONLY)                      \
    X(rt_sigreturn, NONE, GATE | CALLER_ONLY | LEAVES)               \
    X(rt_sigpending, NONE, GATE | CALLER_ONLY)                       \
    X(sigaltstack, NONE, GATE | CALLER_ONLY)                         \
    X(set_robust_list, NONE, CALLER_ONLY)                            \
    X(rseq, NONE, OWN_STATE)                                         \
    X(arch_prctl, NONE, GATE | OWN_STATE)                            \
    X(stat, NONE, LOOKS_UP | PATH | DISK)                            \
    X(lstat, NONE, LOOKS_UP | PATH | DISK)                           \
    X(fstat, NONE, FD(0) | DISK)                                     \
    X(newfstatat, NONE, FD(0) | LOOKS_UP | PATH | DISK)              \
    X(statx, NONE, FD(0) | PATH | DISK)                              \
    X(access, NONE, PATH | DISK)                                     \
    X(faccessat, NONE, FD(0) | PATH | DISK)                          \
    X(faccessat2, NONE, FD(0) | PATH | DISK)                         \
    X(readlink, NONE, PATH | DISK)                                   \
    X(readlinkat, NONE, FD(0) | PATH | DISK)                         \
    X(statfs, NONE, PATH)                                            \
    X(fstatfs, NONE, FD(0))                                          \
    X(fadvise64, NONE, FD(0) | DISK)                                 \
    X(getsockname, NONE, FD(0) | ANY_THREAD)                         \
    X(epoll_ctl, NONE, FD(0) | FD(2) | NOTED)                        \
    X(read, RECEIVE, FD(0))                                          \
    X(readv, RECEIVE, FD(0))                                         \
    X(pread64, RECEIVE, FD(0))                                       \
    X(preadv, RECEIVE, FD(0))                                        \
    X(preadv2, RECEIVE, FD(0))                                       \
    X(recvfrom, RECEIVE, FD(0))                                      \
    X(recvmsg, RECEIVE, FD(0) | ANY_FD)                              \
    X(recvmmsg, RECEIVE, FD(0) | ANY_FD)                             \
    X(write, SEND, FD(0))                                            \
    X(writev, SEND, FD(0))                                           \
    X(pwritev2, SEND, FD(0))                                         \
    X(sendto, SEND, FD(0) | RING(SEND))                              \
    X(sendmsg, SEND, FD(0) | ANY_FD)                                 \
    X(sendmmsg, SEND, FD(0) | ANY_FD)                                \
    X(sendfile, SEND, FD(0) | FD(1))                                 \
    X(poll, WAIT, ANY_FD)                                            \
    X(ppoll, WAIT, MASK(3) | ANY_FD)                                 \
    X(select, WAIT, ANY_FD)                                          \
    X(pselect6, WAIT, MASK_BEHIND(5) | ANY_FD)                       \
    X(epoll_wait, WAIT, FD(0))                                       \
    X(epoll_pwait, WAIT, FD(0) | MASK(4))                            \
    X(epoll_pwait2, WAIT, FD(0) | MASK(4))                           \
    X(open, OUTSIDE, NEW_FD | LOOKS_UP | PATH | DISK)                \
    X(openat, OUTSIDE, FD(0) | NEW_FD | LOOKS_UP | PATH | DISK)      \
    X(openat2, OUTSIDE, FD(0) | NEW_FD | PATH)                       \
    X(creat, OUTSIDE, NEW_FD | PATH)                                 \
    X(close, OUTSIDE, FD(0) | NOTED)                                 \
    X(close_range, OUTSIDE, GATE | ANY_FD | NOTED | MAY_NAME_CALLER) \
    X(dup, OUTSIDE, FD(0) | NEW_FD)                                  \
    X(dup2, OUTSIDE, FD(0) | ANY_FD | NOTED)                         \
    X(dup3, OUTSIDE, FD(0) | ANY_FD | NOTED)                         \
    X(fcntl, OUTSIDE, FD(0))                                         \
    X(ioctl, OUTSIDE, FD(0) | ANY_FD)                                \
    X(pipe, OUTSIDE, NEW_FD)                                         \
    X(pipe2, OUTSIDE, NEW_FD | ANY_THREAD)                           \
    X(eventfd2, OUTSIDE, NEW_FD | ANY_THREAD)                        \
    X(epoll_create, OUTSIDE, NEW_FD)                                 \
    X(epoll_create1, OUTSIDE, NEW_FD)                                \
    X(timerfd_create, OUTSIDE, NEW_FD)                               \
    X(inotify_init, OUTSIDE, NEW_FD)                                 \
    X(signalfd4, OUTSIDE, FD(0) | NEW_FD | NOTED)                    \
    X(inotify_init1, OUTSIDE, NEW_FD)                                \
    X(memfd_create, OUTSIDE, NEW_FD)                                 \
    X(socket, OUTSIDE, NEW_FD | ANY_THREAD)                          \
    X(socketpair, OUTSIDE, NEW_FD | ANY_THREAD)                      \
    X(accept, OUTSIDE, FD(0) | NEW_FD)                               \
    X(accept4, OUTSIDE, FD(0) | NEW_FD)                              \
    X(bind, OUTSIDE, FD(0))                                          \
    X(listen, OUTSIDE, FD(0))                                        \
    X(connect, OUTSIDE, FD(0))                                       \
    X(shutdown, OUTSIDE, FD(0) | ANY_THREAD)                         \
    X(getsockopt, OUTSIDE, FD(0) | ANY_THREAD)                       \
    X(setsockopt, OUTSIDE, FD(0) | ANY_THREAD | NOTED)               \
    X(getpeername, OUTSIDE, FD(0) | ANY_THREAD)                      \
    X(splice, OUTSIDE, FD(0) | FD(2))                                \
    X(pwrite64, OUTSIDE, FD(0))                                      \
    X(pwritev, OUTSIDE, FD(0))                                       \
    X(lseek, OUTSIDE, FD(0) | ANY_THREAD)                            \
    X(getdents64, OUTSIDE, FD(0) | PATH)                             \
    X(flock, OUTSIDE, FD(0))                                         \
    X(fsync, OUTSIDE, FD(0))                                         \
    X(fdatasync, OUTSIDE, FD(0))                                     \
    X(ftruncate, OUTSIDE, FD(0))                                     \
    X(fallocate, OUTSIDE, FD(0))                                     \
    X(fchmod, OUTSIDE, FD(0))                                        \
    X(fchown, OUTSIDE, FD(0))                                        \
    X(copy_file_range, OUTSIDE, FD(0) | FD(2))                       \
    X(timerfd_settime, OUTSIDE, FD(0) | ANY_THREAD)                  \
    X(unlink, OUTSIDE, PATH)                                         \
    X(unlinkat, OUTSIDE, FD(0) | PATH)                               \
    X(rename, OUTSIDE, PATH)                                         \
    X(mkdir, OUTSIDE, PATH)                                          \
    X(chdir, OUTSIDE, PATH)                                          \
    X(fchdir, OUTSIDE, FD(0))                                        \
    X(umask, OUTSIDE, 0)                                             \
    X(futex, OUTSIDE, MAY_NAME_CALLER)                               \
    X(sched_yield, OUTSIDE, CALLER_ONLY)                             \
    X(nanosleep, OUTSIDE, 0)                                         \
    X(clock_nanosleep, OUTSIDE, NOTED)                               \
    X(pause, OUTSIDE, CALLER_ONLY)                                   \
    X(wait4, OUTSIDE, TELLS_TIME)                                    \
    X(waitid, OUTSIDE, TELLS_TIME)                                   \
    X(rt_sigsuspend, OUTSIDE, MASK(0) | CALLER_ONLY)                 \
    X(rt_sigtimedwait, OUTSIDE, CALLER_ONLY)                         \
    X(io_pgetevents, OUTSIDE, MASK_BEHIND(5) | ANY_FD)               \
    X(setuid, IDENTITY, 0)                                           \
    X(setgid, IDENTITY, 0)                                           \
    X(setreuid, IDENTITY, 0)                                         \
    X(setregid, IDENTITY, 0)                                         \
    X(setresuid, IDENTITY, 0)                                        \
    X(setresgid, IDENTITY, 0)                                        \
    X(setfsuid, IDENTITY, 0)                                         \
    X(setfsgid, IDENTITY, 0)                                         \
    X(setgroups, IDENTITY, 0)                                        \
    X(capset, IDENTITY, 0)                                           \
    X(unshare, IDENTITY, GATE)                                       \
    X(setns, IDENTITY, 0)                                            \
    X(chroot, IDENTITY, 0)                                           \
    X(pivot_root, IDENTITY, 0)                                       \
    X(shmat, UNKNOWN, GATE | MAPS_MEMORY)                            \
    X(clone, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                   \
    X(clone3, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                  \
    X(fork, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                    \
    X(vfork, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                   \
    X(execve, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                  \
    X(execveat, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                \
    X(exit, UNKNOWN, GATE | CALLER_ONLY | LEAVES)                    \
    X(exit_group, UNKNOWN, GATE | CALLER_ONLY | LEAVES)              \
    X(eventfd, UNKNOWN, NEW_FD)                                      \
    X(signalfd, UNKNOWN, NEW_FD | NOTED)                             \
    X(pidfd_open, UNKNOWN, NEW_FD)                                   \
    X(pidfd_getfd, UNKNOWN, NEW_FD)                                  \
    X(fanotify_init, UNKNOWN, NEW_FD)                                \
    X(perf_event_open, UNKNOWN, NEW_FD | NOTED)                      \
    X(userfaultfd, UNKNOWN, NEW_FD)                                  \
    X(mq_open, UNKNOWN, NEW_FD)                                      \
    X(open_by_handle_at, UNKNOWN, NEW_FD)                            \
    X(memfd_secret, UNKNOWN, NEW_FD)                                 \
    X(open_tree, UNKNOWN, NEW_FD)                                    \
    X(fsopen, UNKNOWN, NEW_FD)                                       \
    X(fsmount, UNKNOWN, NEW_FD)                                      \
    X(fspick, UNKNOWN, NEW_FD)                                       \
    X(kill, UNKNOWN, GATE | SIGNALS | LEAVES)                        \
    X(rt_sigqueueinfo, UNKNOWN, GATE | SIGNALS | LEAVES)             \
    X(tkill, UNKNOWN, SIGNALS | LEAVES)                              \
    X(tgkill, UNKNOWN, SIGNALS | LEAVES)                             \
    X(rt_tgsigqueueinfo, UNKNOWN, SIGNALS | LEAVES)                  \
    X(timer_create, UNKNOWN, NOTED)                                  \
    X(futex_waitv, UNKNOWN, NOTED)                                   \
    X(futex_wake, UNKNOWN, NOTED)                                    \
    X(futex_wait, UNKNOWN, NOTED)                                    \
    X(futex_requeue, UNKNOWN, NOTED)                                 \
    X(sched_setaffinity, UNKNOWN, OWN_STATE)                         \
    X(sched_setscheduler, UNKNOWN, OWN_STATE)                        \
    X(sched_setattr, UNKNOWN, OWN_STATE)                             \
    X(setpriority, UNKNOWN, OWN_STATE)                               \
    X(ioprio_set, UNKNOWN, OWN_STATE)                                \
    X(set_mempolicy, UNKNOWN, OWN_STATE)                             \
    X(personality, UNKNOWN, OWN_STATE)                               \
    X(keyctl, UNKNOWN, OWN_STATE)                                    \
    X(ioperm, UNKNOWN, OWN_STATE)                                    \
    X(iopl, UNKNOWN, OWN_STATE)                                      \
    X(lsm_set_self_attr, UNKNOWN, OWN_STATE)                         \
    X(set_tid_address, UNKNOWN, CALLER_ONLY)                         \
    X(get_robust_list, UNKNOWN, CALLER_ONLY)                         \
    X(restart_syscall, UNKNOWN, CALLER_ONLY)                         \
    X(ptrace, UNKNOWN, CALLER_ONLY)                                  \
    X(modify_ldt, UNKNOWN, CALLER_ONLY)                              \
    X(sched_setparam, UNKNOWN, CALLER_ONLY)                          \
    X(sched_getparam, UNKNOWN, CALLER_ONLY)                          \
    X(sched_getscheduler, UNKNOWN, CALLER_ONLY)                      \
    X(sched_getattr, UNKNOWN, CALLER_ONLY)                           \
    X(getpriority, UNKNOWN, CALLER_ONLY)                             \
    X(ioprio_get, UNKNOWN, CALLER_ONLY)                              \
    X(get_mempolicy, UNKNOWN, CALLER_ONLY)                           \
    X(capget, UNKNOWN, CALLER_ONLY)                                  \
    X(pkey_alloc, UNKNOWN, CALLER_ONLY)                              \
    X(prctl, UNKNOWN, GATE | OWN_STATE)                              \
    X(seccomp, UNKNOWN, GATE | CALLER_ONLY)                          \
    X(landlock_restrict_self, UNKNOWN, GATE | CALLER_ONLY)
