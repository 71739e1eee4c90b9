/* Rounds of a loop that reads a buffer full and writes it, as copy_file_range. */
#include "api/cluster/plan.h"
#include "api/multicall/chunks.h"
#include "api/multicall/list.h"
#include "api/multicall/probe.h"

#define MOST_COPIED_BYTES (64L << 20)

/* A plan counts each byte twice, for its read and its write. */
static struct ferry_plan *begin(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    struct statx source;
    probe_status((int)now->handle, &source);
    now->position = S_ISREG(source.stx_mode) ? KERNEL(SYS_lseek, now->handle, 0, SEEK_CUR) : -1;
    if (now->position < 0)
        return ferry_plan_begun(plan);
    now->most_bytes = 2 * SMALLER((long)source.stx_size - now->position, MOST_COPIED_BYTES);
    /* The target is not known yet. */
    now->sink = (struct sink){.kind = SINK_FILE};
    return ferry_plan_begun(plan);
}

static bool is_target(struct ferry_progress *now, int fd, long chunk) {
    if (now->calls > 1)
        return fd == now->target;
    if (now->most_bytes < 2 * FEWEST_ROUNDS * chunk)
        return false;
    struct statx source;
    probe_status((int)now->handle, &source);
    now->target = fd;
    now->sink = sink_find(fd, SYS_pwrite64);
    return now->sink.kind == SINK_FILE && can_copy((int)now->handle, &source, fd);
}

static bool add(struct ferry_plan *plan, const struct ferry_request *call) {
    struct ferry_progress *now = &plan->now;
    struct iovec *chunk = &plan->pieces[0];
    if (!now->calls)
        *chunk = (struct iovec){call->buffer, call->size};
    if (call->buffer != chunk->iov_base || call->size != chunk->iov_len ||
        call->size > LARGEST_CHUNK)
        return false;
    return now->calls % 2 ? call->operation == FERRY_WRITE &&
                                is_target(now, (int)call->handle, (long)call->size)
                          : call->operation == FERRY_READ && call->handle == now->handle;
}

/* As the last of those rounds would have. It also shows that the buffer is good. */
static bool fill_buffer(const struct ferry_plan *plan, long bytes) {
    const struct iovec *chunk = &plan->pieces[0];
    long size = (long)chunk->iov_len;
    return pread((int)plan->now.handle, chunk->iov_base, size, plan->now.position + bytes - size) ==
           size;
}

static struct ferry_plan *run(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    long chunk = (long)plan->pieces[0].iov_len;
    long bytes = now->calls / 2 * chunk;
    if (now->calls < 2 * FEWEST_ROUNDS || !fill_buffer(plan, chunk))
        return ferry_plan_ran(plan, false);
    long copied = copy_chunks(copy_file_range, (int)now->handle, now->target, bytes, chunk);
    if (copied)
        fill_buffer(plan, copied);
    now->credit = 2 * copied;
    return ferry_plan_ran(plan, copied);
}

const struct ferry_way ferry_copy_way = {begin, add, run};
