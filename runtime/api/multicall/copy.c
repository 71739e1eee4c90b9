/* Makes the middle of a loop that copies one file to another as copy_file_range. The rounds before
 * have shown the buffer and the descriptors to be good. Those after leave the buffer and the
 * results as they would have been, and meet any error for themselves. */
#include "api/multicall/chunks.h"
#include "api/multicall/hints.h"
#include "api/multicall/probe.h"
#include "api/multicall/shortcuts.h"

#include <fcntl.h>

/* Whether the last round read a full buffer and wrote it. */
static bool is_copying(const struct list *list) {
    const struct ferry_call *reading = &list->calls[0];
    const struct ferry_call *writing = &list->calls[1];
    return reading->number == SYS_read && is_simple_transfer(list, reading) &&
           writing->number == SYS_write && (writing->flags & REFERENCES) == FERRY_FROM_RESULT(2) &&
           writing->args[1] == reading->args[1] && writing->result == reading->args[2];
}

/* All whole chunks but the last, or 0 if they are too few. */
static long bytes_to_copy(int from, const struct statx *source, long chunk) {
    long offset = KERNEL(SYS_lseek, from, 0, SEEK_CUR);
    long rounds = offset < 0 ? 0 : ((long)source->stx_size - offset) / chunk - 1;
    return rounds >= FEWEST_ROUNDS ? rounds * chunk : 0;
}

static ssize_t copy_range(int from, off_t *from_offset, int to, off_t *to_offset, size_t bytes,
                          unsigned flags) {
    return KERNEL(SYS_copy_file_range, from, from_offset, to, to_offset, bytes, flags);
}

void shortcut_copy(const struct list *list) {
    struct ferry_call *reading = &list->calls[0];
    struct ferry_call *writing = &list->calls[1];
    int from = (int)reading->args[0];
    int to = (int)writing->args[0];
    long chunk = reading->args[2];
    if (!is_copying(list) || chunk > LARGEST_CHUNK ||
        !hint_favours(SHORTCUT_COPY, to, 2 * COPY_AFTER_ROUNDS))
        return;
    struct statx source;
    probe_status(from, &source);
    long bytes = S_ISREG(source.stx_mode) ? bytes_to_copy(from, &source, chunk) : 0;
    /* The next file may well be longer. */
    if (S_ISREG(source.stx_mode) && !bytes)
        return;
    long copied =
        bytes && can_copy(from, &source, to) ? copy_chunks(copy_range, from, to, bytes, chunk) : 0;
    if (!copied)
        hint_set(SHORTCUT_COPY, to, NEVER_PAYS);
    reading->total += copied;
    writing->total += copied;
}
