/* The system calls that Ferry makes of its own accord, which a seccomp filter may forbid. */
#pragma once

#include <sys/syscall.h>

/* To try the others in a throwaway child. */
#define FERRY_TRIAL_CALLS SYS_clone, SYS_wait4

#define FERRY_ADDED_CALLS                                                                        \
    SYS_clock_gettime, SYS_clock_nanosleep, SYS_close, SYS_connect, SYS_dup3, SYS_epoll_create1, \
        SYS_epoll_ctl, SYS_epoll_wait, SYS_faccessat, SYS_fcntl, SYS_fgetxattr, SYS_fstat,       \
        SYS_fstatfs, SYS_futex, SYS_getgid, SYS_getpid, SYS_getsockopt, SYS_gettid, SYS_getuid,  \
        SYS_inotify_add_watch, SYS_inotify_init1, SYS_inotify_rm_watch, SYS_lseek, SYS_mmap,     \
        SYS_mprotect, SYS_munmap, SYS_newfstatat, SYS_openat, SYS_ppoll, SYS_pread64,            \
        SYS_prlimit64, SYS_read, SYS_readlinkat, SYS_recvfrom, SYS_rt_sigaction,                 \
        SYS_rt_sigprocmask, SYS_rt_tgsigqueueinfo, SYS_sendto, SYS_setsockopt, SYS_shutdown,     \
        SYS_sigaltstack, SYS_statfs, SYS_tgkill, SYS_write

/* With --threads. */
#define FERRY_CARRIER_CALLS                                                                    \
    SYS_eventfd2, SYS_getpriority, SYS_ioctl, SYS_madvise, SYS_recvmsg, SYS_sched_getaffinity, \
        SYS_sched_getscheduler, SYS_sched_yield, SYS_sendmsg
