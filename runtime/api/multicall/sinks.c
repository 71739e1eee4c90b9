#include "api/multicall/sinks.h"

#include "api/multicall/probe.h"
#include "base/sys.h"

#include <fcntl.h>

struct sink sink_find(int fd, long number) {
    struct statx status;
    probe_status(fd, &status);
    enum stream stream = number == SYS_pwrite64 ? STREAM_NONE : probe_stream(fd, &status);
    if (stream)
        return (struct sink){SINK_STREAM, stream == STREAM_TCP ? 1 : 2, false,
                             stream == STREAM_UNIX};
    long flags = number == SYS_sendto ? -1 : probe_file_flags(fd, &status);
    /* With O_DSYNC, each write must be on the disk before the next is. */
    if (flags >= 0 && !(flags & O_DSYNC) && (flags & O_ACCMODE) != O_RDONLY) {
        unsigned cost = status.stx_dev_major ? 2 : 3; /* the file system was asked too */
        return (struct sink){SINK_FILE, cost, (flags & O_ACCMODE) == O_RDWR, false};
    }
    bool is_pipe = number == SYS_write && probe_is_empty_pipe(fd, &status);
    return (struct sink){is_pipe ? SINK_PIPE : SINK_OTHER, 5, false, false};
}

bool may_come_of_merging(long error) {
    switch (-error) {
    case EAGAIN:
    case EDQUOT:
    case EFAULT:
    case EINVAL:
    case ENOBUFS:
    case ENOMEM:
    case ENOSPC:
    case ENOSYS:
    case EPERM:
        return true;
    default:
        return false;
    }
}

bool sink_may_take_rest(enum sink_kind kind, int fd) {
    if (kind != SINK_FILE)
        return true;
    struct statx status;
    probe_status(fd, &status);
    return status.stx_size < probe_size_limit();
}

long sink_result(enum sink_kind kind, long written, long rest) {
    if (rest >= 0)
        return written + rest;
    /* The bytes went down with the connection, and no later call would learn why. */
    bool is_reported_once =
        kind == SINK_STREAM && rest != -EPIPE && rest != -EINTR && !may_come_of_merging(rest);
    return is_reported_once ? rest : written;
}
