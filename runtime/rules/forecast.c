#include "rules/forecast.h"

#include "calls/calls.h"
#include "rules/forecast_parts.h"

#include <linux/futex.h>
#include <linux/sched.h>
#include <netinet/in.h>
#include <sys/stat.h>

int subject_argument(long number, bool names_path) {
    unsigned traits = facts_of(number).traits;
    if (number == SYS_epoll_ctl)
        return 2;
    if (!(traits & FD_ARGUMENTS) || ((traits & PATH) && names_path && number != SYS_getdents64))
        return -1;
    return __builtin_ctz(traits);
}

bool moves_bytes(long number) {
    enum effect effect = facts_of(number).effect;
    if (effect == EFFECT_RECEIVE || effect == EFFECT_SEND)
        return number != SYS_recvmmsg && number != SYS_sendmmsg;
    return number == SYS_pwrite64 || number == SYS_pwritev || number == SYS_splice ||
           number == SYS_copy_file_range || number == SYS_getdents64 || number == SYS_getrandom;
}

bool may_sleep(long number, enum file_kind kind) {
    switch (number) {
    case SYS_accept:
    case SYS_accept4:
    case SYS_clock_nanosleep:
    case SYS_connect:
    case SYS_fdatasync:
    case SYS_flock:
    case SYS_fsync:
    case SYS_futex:
    case SYS_io_getevents:
    case SYS_io_pgetevents:
    case SYS_io_uring_enter:
    case SYS_msgrcv:
    case SYS_nanosleep:
    case SYS_pause:
    case SYS_restart_syscall:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_sched_yield:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_wait4:
    case SYS_waitid:
        return true;
    default:
        break;
    }
    enum effect effect = facts_of(number).effect;
    return effect == EFFECT_WAIT ||
           ((effect == EFFECT_RECEIVE || effect == EFFECT_SEND) && kind != FILE_KIND_file);
}

bool forecast_is_busy(struct forecast *process, long now) {
    if (now < process->busy_until) {
        if (process->busy_until - now < SECOND / 2)
            process->busy_until = now + SECOND;
        return true;
    }
    if (!load_count(&process->load, helper_threshold) ||
        !load_is_heavy(&process->load, helper_threshold, now))
        return false;
    process->busy_until = now + SECOND;
    return true;
}

enum file_kind kind_of_mode(unsigned mode) {
    switch (mode & S_IFMT) {
    case S_IFREG:
        return FILE_KIND_file;
    case S_IFDIR:
        return FILE_KIND_directory;
    case S_IFIFO:
        return FILE_KIND_pipe;
    case S_IFSOCK:
        return FILE_KIND_socket;
    case 0:
        return FILE_KIND_event;
    default:
        return FILE_KIND_device;
    }
}

enum file_kind socket_kind(int domain, int type) {
    type &= ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (domain == AF_UNIX)
        return FILE_KIND_local;
    if ((domain != AF_INET && domain != AF_INET6) || (type != SOCK_STREAM && type != SOCK_DGRAM))
        return FILE_KIND_socket;
    return type == SOCK_STREAM ? FILE_KIND_tcp : FILE_KIND_udp;
}

static struct seen_file *renew(struct forecast *process, long fd, enum file_kind kind) {
    struct seen_file *file = process->find(process, (int)fd);
    if (file)
        *file = (struct seen_file){.kind = kind};
    return file;
}

static void duplicate(struct forecast *process, struct seen_file *original, long fd) {
    /* Ferry holds nothing for a socket with two numbers. */
    if (original)
        original->generation = 0;
    renew(process, fd, original ? original->kind : FILE_KIND_unknown);
}

static void accepted(struct forecast *process, const struct seen_file *listener,
                     const struct observation *seen) {
    enum file_kind kind = listener ? listener->kind : FILE_KIND_unknown;
    /* A log that starts late has not seen the listener, which is most likely TCP. */
    bool is_tcp = kind == FILE_KIND_tcp || kind == FILE_KIND_unknown;
    struct seen_file *file = renew(process, seen->result, is_tcp ? FILE_KIND_connection : kind);
    process->serves = true;
    if (file) {
        file->generation = process->generation + 1;
        file->nonblocking = seen->number == SYS_accept4 && (seen->arg[3] & SOCK_NONBLOCK);
    }
}

/* After a call that has succeeded. */
static void follow_descriptors(struct forecast *process, struct seen_file *subject,
                               const struct observation *seen) {
    switch (seen->number) {
    case SYS_accept:
    case SYS_accept4:
        accepted(process, subject, seen);
        break;
    case SYS_socket:
        renew(process, seen->result, socket_kind((int)seen->arg[0], (int)seen->arg[1]));
        break;
    case SYS_epoll_create:
    case SYS_epoll_create1:
    case SYS_eventfd2:
    case SYS_timerfd_create:
    case SYS_inotify_init1:
    case SYS_signalfd4:
        renew(process, seen->result, FILE_KIND_event);
        break;
    case SYS_fcntl:
        if (call_duplicates(observed_call(seen)))
            duplicate(process, subject, seen->result);
        break;
    case SYS_dup:
    case SYS_dup2:
    case SYS_dup3:
        if (seen->result != (int)seen->arg[0])
            duplicate(process, subject, seen->result);
        break;
    case SYS_close:
        if (subject)
            *subject = (struct seen_file){0};
        break;
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
        process->generation += !((seen->number == SYS_clone3  ? seen->value
                                  : seen->number == SYS_clone ? seen->arg[0]
                                                              : 0) &
                                 CLONE_THREAD);
        break;
    default:
        break;
    }
}

static enum detail detail_of(const struct observation *seen) {
    if (seen->number == SYS_futex) {
        int command = (int)seen->arg[1] & FUTEX_CMD_MASK;
        return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET   ? DETAIL_wait
               : command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET ? DETAIL_wake
                                                                       : DETAIL_none;
    }
    if (seen->number != SYS_setsockopt || !option_is_followed((int)seen->arg[1], (int)seen->arg[2]))
        return DETAIL_none;
    return (int)seen->arg[2] == TCP_NODELAY ? DETAIL_nodelay
           : seen->value                    ? DETAIL_cork
                                            : DETAIL_uncork;
}

struct verdict forecast_call(struct forecast *process, struct forecast_thread *thread,
                             struct seen_file *subject, const struct observation *seen) {
    struct verdict verdict = {.detail = detail_of(seen)};
    bool opens = seen->number == SYS_open || seen->number == SYS_openat;
    if (opens && seen->result >= 0)
        renew(process, seen->result, FILE_KIND_unknown);
    if (process->serves) {
        int by_files = forecast_files(process, thread, subject, seen);
        int by_sockets = forecast_sockets(process, thread, subject, seen);
        verdict.saved = verdict.saved_with_threads = by_files + by_sockets;
        verdict.borrows =
            process->threaded && forecast_borrows(process, thread, subject, seen, verdict.detail);
        if (seen->now < process->carriers_until)
            verdict.saved_with_threads =
                by_sockets + forecast_carried(process, thread, subject, seen);
    }
    if (seen->result >= 0)
        follow_descriptors(process, subject, seen);
    return verdict;
}
