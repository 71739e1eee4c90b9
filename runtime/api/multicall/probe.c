#include "api/multicall/probe.h"

#include "api/multicall/list.h"
#include "control/file_systems.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/statfs.h>

void probe_status(int fd, struct statx *status) {
    status->stx_mode = status->stx_size = status->stx_ino = 0;
    status->stx_dev_major = status->stx_dev_minor = 0;
    /* Not fstat: once a file's times have been asked for, the next write pays to update them. */
    KERNEL(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
           STATX_TYPE | STATX_INO | STATX_SIZE, status);
}

static ALWAYS_INLINE long flags_unless_direct(int fd) {
    long flags = KERNEL(SYS_fcntl, fd, F_GETFL);
    return flags < 0 || (flags & (O_DIRECT | O_PATH)) ? -1 : flags;
}

static ALWAYS_INLINE bool stores_bytes(int fd, const struct statx *status) {
    /* /proc, /sys and their kind have no block device. */
    if (status->stx_dev_major)
        return true;
    struct statfs system = {0};
    return !KERNEL(SYS_fstatfs, fd, &system) && file_system_is_local(system.f_type);
}

long probe_file_flags(int fd, const struct statx *status) {
    return S_ISREG(status->stx_mode) && stores_bytes(fd, status) ? flags_unless_direct(fd) : -1;
}

bool probe_is_plain_file(int fd, const struct statx *status, int unwanted_flags) {
    long flags = probe_file_flags(fd, status);
    return flags >= 0 && !(flags & unwanted_flags);
}

static ALWAYS_INLINE int socket_option(int fd, int name) {
    int value = -1;
    socklen_t size = sizeof value;
    KERNEL(SYS_getsockopt, fd, SOL_SOCKET, name, &value, &size);
    return value;
}

bool probe_is_tcp(int fd) {
    int value = 0;
    socklen_t size = sizeof value;
    return !KERNEL(SYS_getsockopt, fd, IPPROTO_TCP, TCP_NODELAY, &value, &size);
}

enum stream probe_stream(int fd, const struct statx *status) {
    if (!S_ISSOCK(status->stx_mode) || socket_option(fd, SO_TYPE) != SOCK_STREAM)
        return STREAM_NONE;
    /* SCTP has that type too, but carries messages. Unix sockets have no protocol. */
    int protocol = socket_option(fd, SO_PROTOCOL);
    return protocol == IPPROTO_TCP ? STREAM_TCP : protocol ? STREAM_NONE : STREAM_UNIX;
}

long probe_unsplit_bytes(int fd) {
    /* As in the kernel's unix_stream_sendmsg. */
    return SMALLER(socket_option(fd, SO_SNDBUF) / 2 - 64, 32768);
}

bool probe_is_empty_pipe(int fd, const struct statx *status) {
    int held = 0;
    return S_ISFIFO(status->stx_mode) && !KERNEL(SYS_ioctl, fd, FIONREAD, &held) && !held &&
           flags_unless_direct(fd) >= 0;
}

unsigned long probe_size_limit(void) {
    struct rlimit limit = {0};
    KERNEL(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    return limit.rlim_cur;
}
