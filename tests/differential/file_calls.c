/* Makes a random sequence of file calls while the files change, and traces the results. */
#include "differential/file_changes.h"
#include "differential/peer.h"
#include "differential/trace.h"
#include "support/board.h"
#include "support/random.h"
#include "support/sockets.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEPS 4000
#define SLOTS 4
#define MOST_BYTES 10000
#define MOST_REPEATS 16

/* Each holds a descriptor, or -1. */
static int slots[SLOTS] = {-1, -1, -1, -1};
static char bytes[MOST_BYTES];

/* Both ends of a connection, so that what sendfile sends can be read at once. */
static int sending_end;
static int receiving_end;

static void trace_status(int slot, const char *call, int result, const struct stat *status) {
    if (result < 0 || !S_ISREG(status->st_mode)) {
        trace(slot, "%s = %s, mode %o", call, describe(result), result < 0 ? 0 : status->st_mode);
        return;
    }
    trace(slot, "%s = mode %o, %lu links, %ld bytes, dated %ld", call, status->st_mode,
          status->st_nlink, status->st_size,
          status->st_mtime <= LATEST_SET_DATE ? status->st_mtime : -1);
}

static void trace_bytes(int slot, const char *call, const char *got, long count) {
    const char *result = describe(count);
    trace(slot, "%s = %s, digest %" PRIx64, call, result, extend_digest(0, got, count));
}

static void step_close(int slot) {
    if (slots[slot] >= 0)
        trace(slot, "close %d = %s", slots[slot], describe(close(slots[slot])));
    slots[slot] = -1;
}

static void open_into(int slot, const char *path, int flags) {
    step_close(slot);
    slots[slot] = open(path, O_RDONLY | flags);
    trace(slot, "open %s, flags %#x = %s", path, flags, describe(slots[slot]));
}

static int random_flags(void) {
    static const int choices[] = {0, 0, 0, 0, O_CLOEXEC | O_NONBLOCK, O_NOFOLLOW};
    return RANDOM_CHOICE(choices);
}

static void step_open(int slot) {
    const char *path = random_path();
    open_into(slot, path, random_flags());
}

static void step_stat(int slot) {
    struct stat status;
    const char *path = random_path();
    bool follows = !random_one_in(3);
    trace_status(slot, path, follows ? stat(path, &status) : lstat(path, &status), &status);
}

/* Returns the size of a regular file, or else 0. */
static long traced_size(int slot) {
    struct stat status;
    int result = fstat(slots[slot], &status);
    trace_status(slot, "fstat", result, &status);
    return result == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

static void step_read(int slot) {
    int length = random_below(random_one_in(2) ? MOST_BYTES : 20);
    if (random_one_in(3))
        trace_bytes(slot, "pread", bytes, pread(slots[slot], bytes, length, random_below(100)));
    else
        trace_bytes(slot, "read", bytes, read(slots[slot], bytes, length));
}

static void step_seek(int slot) {
    int whence = random_below(SEEK_END + 1);
    int distance = random_below(60) - 20;
    /* The end of a folder depends on the file system's hashes. */
    if (traced_size(slot))
        trace(slot, "lseek %d, %d = %s", distance, whence,
              describe(lseek(slots[slot], distance, whence)));
}

static void send_from(int slot, off_t *offset, long length) {
    send_text(sending_end, "head");
    long sent = sendfile(sending_end, slots[slot], offset, MIN(length, MOST_BYTES));
    int error = errno;
    expect_text(receiving_end, "head");
    read_exactly(receiving_end, bytes, MAX(sent, 0));
    errno = error;
    trace_bytes(slot, "sendfile", bytes, sent);
}

static void step_sendfile(int slot) {
    off_t offset = random_below(100);
    bool at_offset = random_one_in(2);
    send_from(slot, at_offset ? &offset : NULL, random_below(MOST_BYTES));
}

static void step_map(int slot) {
    int flags = random_one_in(4) ? MAP_PRIVATE : MAP_SHARED;
    long size = traced_size(slot);
    if (!size)
        return;
    char *mapped = mmap(NULL, size, PROT_READ, flags, slots[slot], 0);
    CHECK(mapped != MAP_FAILED);
    trace_bytes(slot, "mmap", mapped, size);
    MUST(munmap(mapped, size));
}

static void step_flags(int slot) {
    trace(slot, "F_GETFD = %s", describe(fcntl(slots[slot], F_GETFD)));
    trace(slot, "F_GETFL = %s", describe(fcntl(slots[slot], F_GETFL)));
}

static void step_dup(int slot) {
    int onto = random_below(SLOTS);
    bool replaces = slots[onto] >= 0;
    int copy = replaces ? dup2(slots[slot], slots[onto]) : dup(slots[slot]);
    trace(slot, "dup into slot %d = %s", onto, describe(copy));
    if (!replaces)
        slots[onto] = copy;
}

static void step_other_descriptor(int slot) {
    step_close(slot);
    slots[slot] = eventfd(0, EFD_NONBLOCK);
    trace(slot, "eventfd = %s", describe(slots[slot]));
}

static void step_change(int slot) {
    if (random_one_in(4)) {
        change_tree();
        trace(slot, "own change");
        return;
    }
    board->value = random_below(INT_MAX);
    give_peer_a_turn();
    trace(slot, "the peer's change %ld", board->value);
}

/* One file again and again, as a server does it, so that Ferry has something to lose. */
static void step_serve(int slot) {
    const char *path = random_path();
    int flags = random_flags();
    bool maps = random_one_in(3);
    for (int repeats = random_below(MOST_REPEATS); repeats >= 0; repeats--) {
        open_into(slot, path, flags);
        if (random_one_in(30))
            step_change(slot);
        if (maps)
            step_map(slot);
        else
            send_from(slot, &(off_t){0}, traced_size(slot));
    }
    if (!random_one_in(4))
        step_close(slot);
}

static const struct {
    int weight;
    void (*take)(int slot);
} steps[] = {
    {30, step_open},  {30, step_stat},
    {20, step_close}, {20, step_read},
    {6, step_seek},   {8, step_sendfile},
    {6, step_map},    {2, step_flags},
    {2, step_dup},    {4, step_other_descriptor},
    {6, step_change}, {6, step_serve},
};

static void make_file_calls(struct stage *stage) {
    trace_start();
    receiving_end = connect_to_board_port(false);
    sending_end = accept_connection(stage->listener, false);
    create_tree();
    for (int step = 0; step < STEPS; step++) {
        int slot = random_below(SLOTS);
        RANDOM_WEIGHTED(steps).take(slot);
    }
    board->value = NO_MORE_CHANGES;
    give_peer_a_turn();
    trace_finish();
}

SCENARIO(file_calls, make_file_calls, change_tree_on_each_turn)
