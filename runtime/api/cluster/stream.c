/* Many small fwrite calls as one, which stdio passes to the kernel whole and not buffer by buffer.
 */
#include "api/cluster/plan.h"
#include "api/multicall/list.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <wchar.h>

#define SMALLEST_BUFFER 512
#define BUFFERS_TO_PAY 4

static struct ferry_plan *begin(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    FILE *stream = (FILE *)now->handle;
    size_t buffer = __fbufsize(stream);
    if (buffer < SMALLEST_BUFFER || buffer * BUFFERS_TO_PAY > STAGE_BYTES || __flbf(stream) ||
        !__fwriting(stream) || fwide(stream, 0) > 0 || ferror_unlocked(stream))
        return ferry_plan_begun(plan);
    now->sink = sink_find(fileno_unlocked(stream), SYS_pwrite64);
    now->most_bytes = now->sink.kind == SINK_FILE ? STAGE_BYTES : 0;
    now->stream_buffer = buffer;
    return ferry_plan_begun(plan);
}

static bool add(struct ferry_plan *plan, const struct ferry_request *call) {
    const struct ferry_progress *now = &plan->now;
    if (call->operation != now->operation || call->handle != now->handle ||
        call->size >= now->stream_buffer)
        return false;
    if (call->size)
        memcpy(plan->stage + now->bytes, call->buffer, call->size);
    return true;
}

static long offset_of(FILE *stream) {
    return KERNEL(SYS_lseek, fileno_unlocked(stream), 0, SEEK_CUR);
}

static struct ferry_plan *run(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    FILE *stream = (FILE *)now->handle;
    /* The last call is the program's. It leaves as much in the buffer as single calls would have.
     */
    size_t bytes = now->bytes - now->last_size;
    if (bytes < now->stream_buffer * BUFFERS_TO_PAY)
        return ferry_plan_ran(plan, false);
    size_t room = stream->_IO_write_end - stream->_IO_write_ptr;
    long offset = offset_of(stream);
    size_t written = now->operation == FERRY_FWRITE
                         ? fwrite(plan->stage, 1, bytes, stream)
                         : fwrite_unlocked(plan->stage, 1, bytes, stream);
    now->credit = (long)written;
    if (written < bytes) {
        now->error = errno ? errno : EIO;
        /* Single calls would learn of it only once they had filled the buffer that failed. */
        long buffer = (long)now->stream_buffer;
        if (written > room || (written == room && offset_of(stream) - offset >= buffer))
            now->credit =
                SMALLER(now->credit + buffer - (long)(written - room) % buffer, (long)bytes);
    }
    return ferry_plan_ran(plan, true);
}

const struct ferry_way ferry_stream_way = {begin, add, run};
