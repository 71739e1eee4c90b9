#include "api/multicall/chunks.h"

#include "api/multicall/list.h"
#include "api/multicall/probe.h"

#include <fcntl.h>
#include <sys/resource.h>

bool can_copy(int from, const struct statx *source, int to) {
    struct statx target;
    probe_status(to, &target);
    return target.stx_dev_major == source->stx_dev_major &&
           target.stx_dev_minor == source->stx_dev_minor && target.stx_ino != source->stx_ino &&
           probe_is_plain_file(from, source, 0) &&
           probe_is_plain_file(to, &target, O_APPEND | O_DSYNC) &&
           probe_size_limit() == RLIM_INFINITY;
}

long copy_chunks(range_copier *copy, int from, int to, long bytes, long chunk) {
    long done = 0;
    while (done < bytes) {
        long copied = copy(from, NULL, to, NULL, bytes - done, 0);
        long part = copied > 0 ? copied % chunk : 0;
        if (part) {
            KERNEL(SYS_lseek, from, -part, SEEK_CUR);
            KERNEL(SYS_lseek, to, -part, SEEK_CUR);
        }
        if (copied < chunk)
            break;
        done += copied - part;
    }
    return done;
}
