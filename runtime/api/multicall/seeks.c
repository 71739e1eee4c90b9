/* Makes a pair, an absolute seek and a read or write, as pread or pwrite. */
#include "api/multicall/hints.h"
#include "api/multicall/probe.h"
#include "api/multicall/shortcuts.h"

#include <fcntl.h>

/* A seek costs less than a probe, so only this many together pay for one. */
#define FEWEST_PAIRS 6

/* Whether a seek there succeeds on every file system. */
static bool is_always_valid(long offset) {
    return offset >= 0 && offset <= INT32_MAX;
}

static bool is_absolute_seek(const struct ferry_call *call) {
    return call->number == SYS_lseek && call->args[2] == SEEK_SET &&
           !(call->flags & (FERRY_FROM_RESULT(2) | FERRY_STOP_ON_ZERO));
}

static bool is_pair(const struct list *list, const struct ferry_call *seek) {
    const struct ferry_call *transfer = seek + 1;
    return is_absolute_seek(seek) && same_descriptor(seek, transfer) &&
           (transfer->number == SYS_read || transfer->number == SYS_write) &&
           is_simple_transfer(list, transfer);
}

/* Returns false, with nothing changed, if only the plain calls can tell their results. */
static ALWAYS_INLINE bool make_pair(struct list *list, int fd) {
    const struct ferry_call *transfer = list->next + 1;
    long offset = list_argument(list, list->next, 1);
    bool reads = transfer->number == SYS_read;
    if (!reads && !is_always_valid(offset))
        return false;
    long result = KERNEL(reads ? SYS_pread64 : SYS_pwrite64, fd, transfer->args[1],
                         transfer->args[2], offset);
    /* Bytes prove the offset valid. An error may be the seek's, but EFBIG has raised a signal. */
    if (result <= 0 && !(is_always_valid(offset) && (!result || result == -EFBIG)))
        return false;
    list_record(list, offset);
    list_record(list, result);
    return true;
}

/* The end of the pairs whose offset is overwritten at once, by the next seek. */
static struct ferry_call *end_of_chain(const struct list *list) {
    struct ferry_call *seek = list->next;
    while (list->end - seek > 2 && !(seek->flags & FERRY_OFFSET_UNUSED) && is_pair(list, seek) &&
           is_absolute_seek(seek + 2) && same_descriptor(seek, seek + 2) &&
           has_fixed_arguments(seek + 2))
        seek += 2;
    return seek;
}

/* Returns whether it reached the end. */
static bool make_chain(struct list *list, int fd, const struct ferry_call *end) {
    const struct ferry_call *start = list->next;
    while (list->next < end && !list->stopped && make_pair(list, fd))
        continue;
    const struct ferry_call *next = list->next;
    /* The seek that was to overwrite the offset may not come, or may fail. */
    if (next > start && (list->stopped || !is_always_valid(next->args[1])))
        KERNEL(SYS_lseek, fd, next[-2].result + LARGER(next[-1].result, 0), SEEK_SET);
    return next == end;
}

static __attribute__((noinline)) void try_chain(struct list *list, int fd) {
    struct ferry_call *end = list->plain_end = end_of_chain(list);
    size_t calls = end - list->next;
    if (calls / 2 < FEWEST_PAIRS || !hint_favours(SHORTCUT_SEEKS, fd, calls))
        return;
    struct statx status;
    probe_status(fd, &status);
    /* After an appending write, the offset is not known. */
    if (!probe_is_plain_file(fd, &status, O_APPEND) || !make_chain(list, fd, end))
        hint_set(SHORTCUT_SEEKS, fd, NEVER_PAYS);
}

void shortcut_seeks(struct list *list, int fd) {
    if (!(list->next->flags & FERRY_OFFSET_UNUSED))
        try_chain(list, fd);
    else if (is_pair(list, list->next))
        make_pair(list, fd);
}
