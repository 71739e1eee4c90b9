#include "api/cluster/abi.h"
#include "api/multicall/list.h"
#include "api/multicall/probe.h"

#include <fcntl.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/* A seek costs less than asking what the descriptor is. */
#define SEEKS_BEFORE_PROBE 8
#define SURE_OFFSET INT32_MAX /* on every file system */

extern void __chk_fail(void) __attribute__((noreturn));

static void catch_up(struct ferry_cursor *cursor) {
    if (cursor->lags)
        KERNEL(SYS_lseek, cursor->fd, cursor->offset, SEEK_SET);
    cursor->lags = false;
}

void ferry_cursor_settle(struct ferry_cursor *cursor) {
    catch_up(cursor);
    *cursor = (struct ferry_cursor){0};
}

static void turn_to(struct ferry_cursor *cursor, int fd) {
    if (LIKELY(cursor->fd == fd))
        return;
    ferry_cursor_settle(cursor);
    cursor->fd = fd;
}

/* A program that it starts may use the standard descriptors without being told. And a thread that
 * is cancelled in a read would leave the offset behind. */
static bool may_lag(int fd, bool is_private) {
    if (is_private ? fd <= STDERR_FILENO : !__libc_single_threaded)
        return false;
    struct statx status;
    probe_status(fd, &status);
    return probe_is_plain_file(fd, &status, O_APPEND);
}

long ferry_cursor_seek(struct ferry_cursor *cursor, int fd, long offset, int whence,
                       int is_private) {
    turn_to(cursor, fd);
    long wanted = whence == SEEK_SET ? offset : -1;
    if (whence == SEEK_CUR && cursor->lags &&
        __builtin_add_overflow(cursor->offset, offset, &wanted))
        wanted = -1;
    if (wanted > 0 ? wanted <= cursor->valid_offset : wanted == 0 && cursor->valid_offset) {
        cursor->lags = true;
        return cursor->offset = wanted;
    }
    catch_up(cursor);
    long result = lseek(fd, offset, whence);
    if (cursor->valid_offset)
        cursor->valid_offset = LARGER(cursor->valid_offset, result);
    else if (cursor->seeks == SEEKS_BEFORE_PROBE - 1 && may_lag(fd, is_private))
        cursor->valid_offset = SURE_OFFSET;
    cursor->seeks += cursor->seeks < SEEKS_BEFORE_PROBE;
    return result;
}

static long advance(struct ferry_cursor *cursor, long result) {
    cursor->offset += LARGER(result, 0);
    return result;
}

long ferry_cursor_read(struct ferry_cursor *cursor, int fd, void *buffer, size_t size,
                       size_t room) {
    turn_to(cursor, fd);
    if (UNLIKELY(size > room)) {
        catch_up(cursor);
        __chk_fail();
    }
    return cursor->lags ? advance(cursor, pread(fd, buffer, size, cursor->offset))
                        : read(fd, buffer, size);
}

long ferry_cursor_write(struct ferry_cursor *cursor, int fd, const void *buffer, size_t size) {
    turn_to(cursor, fd);
    return cursor->lags ? advance(cursor, pwrite(fd, buffer, size, cursor->offset))
                        : write(fd, buffer, size);
}
