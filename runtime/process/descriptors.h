/* What each descriptor of this process is. */
#pragma once

#include "base/lock.h"

#include <sys/epoll.h>

enum descriptor_kind {
    KIND_UNKNOWN,
    KIND_CONNECTION,       /* a plain TCP socket that this process accepted */
    KIND_LISTENER,         /* its connections are plain TCP */
    KIND_SPECIAL_LISTENER, /* its connections are anything else */
    KIND_STREAM,           /* any other stream socket that this process made */
    KIND_FILE,             /* a regular file with contents */
    KIND_POLLER,           /* an epoll set that this process made */
    KIND_RING,             /* an io_uring that this process made */
                           /* The rest are Ferry's own. */
    KIND_LENT,             /* stands in for a kept file that the program has open */
    KIND_SPARE,            /* ...or had open */
    KIND_HIDDEN,           /* far above the program's numbers */
    KIND_KEPT,             /* ...and open for reading a regular file */
};

/* The lock of `owner` guards the rest. Reads without it are hints, except that `held` is cleared
 * after `troubled` is set. */
struct connection {
    struct executor *owner;
    struct backlog *backlog;  /* what the kernel would not take at a flush */
    struct epoll_event watch; /* its one registration, if epoll_fd is not -1 */
    int epoll_fd;
    uint32_t epoll_serial;
    int error;           /* met at a flush and not yet reported */
    int room;            /* bytes of send buffer that are known to be free */
    uint32_t generation; /* holdable only while this is the process's */
    uint32_t doubt;      /* known to be open for sending while this is the process's */
    uint16_t segment;    /* maximum segment size, or 0 if not asked yet */
    bool held;           /* the owner has an entry for it */
    bool troubled;       /* it has a backlog or an error */
    bool read_past;      /* a carrier has read from it since that entry began */
    uint8_t nodelay;
    bool nonblocking;
    bool other_flags;   /* of F_SETFL */
    bool corked;        /* as the program believes */
    bool kernel_corked; /* as the kernel does */
    bool kernel_more;   /* the kernel's last send had MSG_MORE */
    bool push_owed;     /* ...and the program's last did not */
};

enum descriptor_class {
    CLASS_UNKNOWN,
    CLASS_STREAM, /* sockets */
    CLASS_DATAGRAMS,
    CLASS_FILE, /* regular and local */
    CLASS_PIPE, /* anything else that honours O_NONBLOCK, and does not care who calls */
    CLASS_OTHER,
};

/* What carriers know of a descriptor. The lock guards changes, except to the news. */
struct readiness {
    struct lock lock;
    bool in_use; /* so a close must forget it */
    uint8_t class;
    bool eventful; /* it has had news of an end, an error or urgent data */
    bool knows_timeouts;
    struct thread *reader; /* the borrowed threads that wait for it */
    struct thread *writer;
    uint64_t news;     /* the last poll that reported it, and with which events */
    uint64_t quiet_at; /* see is_quiet */
    long receive_timeout;
    uint32_t closes;   /* tells its news from that of a file that has outlived the number */
    uint32_t set;      /* the serial of the epoll set that has it... */
    uint16_t interest; /* ...for these events */
    uint8_t unwanted;  /* news in a row that nobody waited for */
};

/* How a segment can record output for a descriptor. */
enum way { WAY_UNKNOWN, WAY_NONE, WAY_FILE, WAY_STREAM, WAY_DATAGRAMS, WAY_PIPE, WAY_OTHER };

struct outlet {
    uint8_t way;
    uint32_t file; /* for one that can fill: its inode, which its copies share */
};

struct poller {
    uint32_t serial;
    uint32_t generation; /* as for a connection */
};

struct descriptor {
    uint8_t kind;
    union {
        int first_room; /* of a listener's connections */
        struct poller poller;
        struct program_ring *ring;
        struct file *file; /* for KIND_KEPT */
    };
    /* Not in the union: its owner stays valid, for whoever still has a pointer to it. */
    struct connection connection;
    struct readiness readiness;
    struct outlet outlet;
};

#define DESCRIPTORS_PER_CHUNK 1024
#define DESCRIPTOR_CHUNKS 1024 /* descriptors beyond these stay unknown */

struct descriptor_chunk {
    uint64_t troubled[DESCRIPTORS_PER_CHUNK / 64];
    struct descriptor entries[DESCRIPTORS_PER_CHUNK];
};

/* Chunks are never freed, so a pointer to an entry stays valid. */
extern struct descriptor_chunk *descriptor_chunks[DESCRIPTOR_CHUNKS];
extern unsigned descriptor_limit; /* no entry exists from here on */

static inline struct descriptor *descriptor_find(int fd) {
    if ((unsigned)fd >= LOAD(descriptor_limit))
        return NULL;
    struct descriptor_chunk *chunk = LOAD(descriptor_chunks[fd / DESCRIPTORS_PER_CHUNK]);
    return chunk ? &chunk->entries[fd % DESCRIPTORS_PER_CHUNK] : NULL;
}

static inline enum descriptor_kind descriptor_kind(int fd) {
    struct descriptor *entry = descriptor_find(fd);
    return entry ? LOAD(entry->kind) : KIND_UNKNOWN;
}

static inline struct connection *connection_of(int fd) {
    struct descriptor *entry = descriptor_find(fd);
    return entry && LOAD(entry->kind) == KIND_CONNECTION ? &entry->connection : NULL;
}

/* NULL if `fd` is beyond the table, or memory is short. */
struct descriptor *descriptor_make(int fd);

bool descriptor_set_kind(int fd, enum descriptor_kind kind);

/* The first descriptor from `fd` on that is not unknown, or -1. */
int descriptor_next_known(unsigned fd);

static inline bool descriptor_is_hidden(int fd) {
    return descriptor_kind(fd) >= KIND_HIDDEN;
}

/* How many are Ferry's own. */
extern int own_descriptors;

#define HIDDEN_MARGIN 8 /* kept between the program's numbers and those */

/* INT_MAX if there is none. Only a hint. */
extern int lowest_hidden;

/* Marks what a call has returned as Ferry's own. Returns it, or -1. */
int descriptor_own(long fd, enum descriptor_kind kind);
void descriptor_disown(int fd);

/* Copies `fd` to a number far above the program's, and not below `least`. Returns that, or -1. */
int descriptor_hide_copy(int fd, int least);

/* Moves what a call has returned there. */
int descriptor_hide(long fd);

void descriptor_close_own(int fd);

/* Grows the kernel's table to its full size. With a second thread in the process, each step of that
 * would stall the program for some milliseconds. */
void descriptors_reserve(void);
