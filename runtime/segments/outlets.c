#include "segments/outlets.h"

#include "calls/calls.h"
#include "fuse/classify.h"
#include "fuse/sockets/connections.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/sock_diag.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>

#define BUFFER_COST_OF_CALL 1024

/* What is known to be free, by file. Files that share a place have to ask again. */
static struct room {
    uint32_t file;
    int bytes;
} __attribute__((aligned(8))) rooms[4096];

static struct room *room_of(const struct outlet *outlet) {
    return &rooms[outlet->file % LENGTH(rooms)];
}

static void set_room(const struct outlet *outlet, long bytes) {
    struct room room = {outlet->file, (int)LARGER(bytes, 0)};
    __atomic_store(room_of(outlet), &room, __ATOMIC_RELAXED);
}

static long known_room(const struct outlet *outlet) {
    struct room room;
    __atomic_load(room_of(outlet), &room, __ATOMIC_RELAXED);
    return room.file == outlet->file ? room.bytes : 0;
}

static enum way way_of(int fd) {
    enum descriptor_class class = classify(fd);
    if (class == CLASS_STREAM)
        return WAY_STREAM;
    /* A Unix socket's room is in its receiver's queue. */
    if (class == CLASS_DATAGRAMS)
        return is_unix_socket(fd) ? WAY_NONE : WAY_DATAGRAMS;
    if (class == CLASS_UNKNOWN)
        return WAY_UNKNOWN;
    long flags = SYS(fcntl, fd, F_GETFL);
    /* A copy would lose its alignment, and a pipe in packet mode counts calls. */
    if (flags & O_DIRECT)
        return WAY_NONE;
    if (class == CLASS_FILE)
        return WAY_FILE;
    if (class == CLASS_PIPE && SYS(fcntl, fd, F_GETPIPE_SZ) > 0)
        return WAY_PIPE;
    /* There is no telling whether it has room, and the program may count on EAGAIN. */
    return flags & O_NONBLOCK ? WAY_NONE : WAY_OTHER;
}

struct outlet outlet_of(int fd) {
    /* Its error is for the flush to tell. */
    const struct outlet not_open = {.way = WAY_OTHER};
    struct descriptor *entry = descriptor_find(fd);
    enum way way = entry ? LOAD(entry->outlet.way) : WAY_UNKNOWN;
    if (LIKELY(way > WAY_NONE))
        return (struct outlet){way, LOAD(entry->outlet.file)};
    if (descriptor_kind(fd) >= KIND_LENT)
        return not_open;
    if (way == WAY_NONE)
        return (struct outlet){.way = WAY_NONE};
    way = way_of(fd);
    if (way == WAY_UNKNOWN)
        return not_open;
    entry = descriptor_make(fd);
    if (!entry)
        return (struct outlet){.way = WAY_NONE};
    struct outlet outlet = {.way = way};
    struct stat status = {0};
    if (outlet_can_fill(&outlet) && !SYS(fstat, fd, &status)) {
        const struct connection *connection = connection_of(fd);
        outlet.file = (uint32_t)status.st_ino;
        set_room(&outlet,
                 connection && connection_holdable(connection) ? LOAD(connection->room) : 0);
    }
    STORE(entry->outlet.file, outlet.file);
    STORE(entry->outlet.way, way);
    return outlet;
}

bool outlet_take_room(struct outlet *outlet, long length, bool is_merged) {
    long cost =
        outlet->way == WAY_PIPE ? length : 2 * length + (is_merged ? 0 : BUFFER_COST_OF_CALL);
    long left = known_room(outlet) - cost;
    if (left >= 0)
        set_room(outlet, left);
    return left >= 0;
}

/* Its pages may be only half used. */
static long room_in_pipe(int fd) {
    int unread = 1;
    SYS(ioctl, fd, FIONREAD, &unread);
    long half = unread ? 0 : SYS(fcntl, fd, F_GETPIPE_SZ) / 2;
    return LARGER(half, PIPE_BUF);
}

static long room_in_socket(int fd) {
    uint32_t memory[SK_MEMINFO_WMEM_QUEUED + 1] = {0};
    socklen_t size = sizeof memory;
    SYS(getsockopt, fd, SOL_SOCKET, SO_MEMINFO, memory, &size);
    long used = LARGER(memory[SK_MEMINFO_WMEM_ALLOC], memory[SK_MEMINFO_WMEM_QUEUED]);
    return ((long)memory[SK_MEMINFO_SNDBUF] - used) / 2;
}

/* One that has failed does not block either. */
void outlet_find_room(struct outlet *outlet, int fd) {
    struct pollfd watched = {.fd = fd, .events = POLLOUT};
    const struct timespec at_once = {0};
    long room = SYS(ppoll, &watched, 1, &at_once) <= 0 ? 0
                : outlet->way == WAY_PIPE              ? room_in_pipe(fd)
                                                       : room_in_socket(fd);
    set_room(outlet, room);
}

static void forget(int fd) {
    struct descriptor *entry = descriptor_find(fd);
    if (entry && LOAD(entry->outlet.way))
        STORE(entry->outlet.way, WAY_UNKNOWN);
}

void outlets_forget(const struct call *call) {
    unsigned first = call->arg[0];
    switch (call->number) {
    case SYS_fcntl:
        if ((int)call->arg[1] == F_SETPIPE_SZ ||
            ((int)call->arg[1] == F_SETFL && !connection_of((int)first)))
            forget((int)first);
        break;
    case SYS_ioctl:
        if ((unsigned)call->arg[1] == FIONBIO && !connection_of((int)first))
            forget((int)first);
        break;
    case SYS_close:
        forget((int)first);
        break;
    case SYS_dup2:
    case SYS_dup3:
        forget((int)call->arg[1]);
        break;
    case SYS_close_range:
        for (; first <= (unsigned)call->arg[1] && first < LOAD(descriptor_limit); first++)
            forget((int)first);
        break;
    default:
        break;
    }
}

void outlets_note_unrecorded(const struct call *call) {
    int argument = facts_of(call->number).effect == EFFECT_SEND || call->number == SYS_vmsplice ? 0
                   : call->number == SYS_tee                                                    ? 1
                   : call->number == SYS_splice                                                 ? 2
                                                : -1;
    if (argument < 0)
        return;
    struct outlet outlet = outlet_of((int)call->arg[argument]);
    if (outlet_can_fill(&outlet) && known_room(&outlet))
        set_room(&outlet, 0);
}

bool outlet_is_behind(const struct outlet *outlet, int fd) {
    const struct descriptor *entry = descriptor_find(fd);
    return entry && LOAD(entry->outlet.file) == outlet->file;
}
