/*
 * An executor owns one thread's held output: an entry for each socket, in the order of the sends.
 * Only the last entry grows, so that sockets also keep their order among each other.
 *
 * Its lock guards its entries and the connections that it owns. Anyone who has the lock may flush.
 * Nobody has two executors locked. Executors are reused but never freed.
 */
#pragma once

#include "base/lock.h"
#include "process/descriptors.h"
#include "rules/sends.h"
#include "table/table.h"

#include <sys/uio.h>

#define ARENA_BYTES (4 * LARGEST_HELD_SEND)

struct entry {
    struct connection *connection;
    int fd;
    unsigned offset; /* in the arena */
    unsigned length; /* 0 for a cork or a push alone */
    bool more;       /* the last send had MSG_MORE */
};

struct executor {
    struct lock lock;
    unsigned count;
    unsigned posted;       /* the first entries, which the polled engine has */
    unsigned long holds;   /* ever; tells the helper the load */
    struct executor *next; /* of those that are `listed` */
    struct executor *next_made;
    struct executor *next_free;
    bool listed;

    /* These belong to that thread alone. So it can fill the arena past `used` without the lock,
     * and a slow page fault or disk delays no flush. */
    bool guarded;
    unsigned used;
    struct history history;

    struct entry entries[TABLE_CALLS];
    struct table table;
    struct iovec pieces[MOST_PIECES];
    char arena[];
};

/* NULL until the thread first sends on a connection. */
extern THREAD_LOCAL struct executor *own_executor;

/* Those that have ever held anything. Most of a thousand threads never do. */
extern struct executor *executors;

/* NULL if memory is short. */
struct executor *executor_take(void);
void executor_give_back(struct executor *executor);

static inline struct executor *executor_own(void) {
    return LIKELY(own_executor) ? own_executor : (own_executor = executor_take());
}

/* Before its thread first holds anything. */
void executor_prepare_to_hold(struct executor *executor);

/* Locks the connection's owner, and returns it. */
struct executor *connection_lock(struct connection *connection);

/* Locks `executor`, and makes it the owner. */
void connection_claim(struct connection *connection, struct executor *executor);

/* With the lock: sends the first `count` entries. */
void executor_flush_first(struct executor *executor, unsigned count);

static inline void executor_flush_locked(struct executor *executor) {
    executor_flush_first(executor, executor->count);
}

void executor_flush(struct executor *executor);

/* With the lock, for the polled engine: posts every entry; settles those that are done, or all. */
void executor_post(struct executor *executor);
unsigned executor_collect(struct executor *executor, bool waits);

/* Flushes, or with the polled engine only posts. */
void executor_send_off(struct executor *executor);

/* Flushes unless all has left that it held when its count of holds was `hold`. */
void executor_flush_through(struct executor *executor, unsigned long hold);

static inline bool holds_output(void) {
    return own_executor && LOAD(own_executor->count);
}

static inline bool executor_ends_with(const struct connection *connection) {
    unsigned count = own_executor ? LOAD(own_executor->count) : 0;
    return count && own_executor->entries[count - 1].connection == connection;
}

static inline void flush_own(void) {
    if (holds_output())
        executor_flush(own_executor);
}

/* Before a wait, which is no effect that the output would have to come before. */
static inline void send_off_own(void) {
    if (holds_output())
        executor_send_off(own_executor);
}

/* As flush_own, but keeps what the kernel too would be keeping back, under a cork or MSG_MORE. */
void flush_own_uncorked(void);

/* Skips the executors that seem empty, which is enough for what this thread can know of. */
void flush_all(void);

/* Takes every executor's lock. */
void flush_all_strictly(void);

/* Sends whatever any thread holds for the connection. */
void connection_flush(struct connection *connection);

/* With the lock: asks for the state and segment size. False if it cannot send any more. */
bool connection_inspect(struct connection *connection, int fd);

void executors_forked(void);
