#include "fuse/sockets/executor.h"

#include "fuse/sockets/faults.h"
#include "fuse/sockets/trouble.h"
#include "table/posting.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#define SMALLEST_SEGMENT 536

THREAD_LOCAL struct executor *own_executor;
struct executor *executors;

/* Owns the connections that nobody has held output for. */
static struct executor nobody;

static struct lock pool_lock;
static struct executor *all_executors;
static struct executor *free_executors;

static struct executor *make_executor(void) {
    struct executor *executor = pages_map(sizeof *executor + ARENA_BYTES);
    if (executor) {
        executor->next_made = all_executors;
        STORE(all_executors, executor);
    }
    return executor;
}

struct executor *executor_take(void) {
    lock_take(&pool_lock);
    struct executor *executor = free_executors;
    if (executor) {
        free_executors = executor->next_free;
        executor->guarded = false;
    } else {
        executor = make_executor();
    }
    lock_release(&pool_lock);
    return executor;
}

void executor_give_back(struct executor *executor) {
    executor_flush(executor);
    history_interrupt(&executor->history);
    lock_take(&pool_lock);
    executor->next_free = free_executors;
    free_executors = executor;
    lock_release(&pool_lock);
}

void executor_prepare_to_hold(struct executor *executor) {
    executor->guarded = true;
    if (executor->listed)
        return;
    executor->listed = true;
    executor->next = LOAD(executors);
    while (!__atomic_compare_exchange_n(&executors, &executor->next, executor, true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        continue;
}

struct executor *connection_lock(struct connection *connection) {
    for (;;) {
        struct executor *owner = LOAD(connection->owner);
        struct executor *locked = owner ? owner : &nobody;
        lock_take(&locked->lock);
        if (LIKELY(LOAD(connection->owner) == owner))
            return locked;
        lock_release(&locked->lock);
    }
}

void connection_claim(struct connection *connection, struct executor *executor) {
    for (;;) {
        struct executor *owner = connection_lock(connection);
        if (LIKELY(owner == executor))
            return;
        if (connection->held)
            executor_flush_locked(owner);
        STORE(connection->owner, executor);
        lock_release(&owner->lock);
    }
}

static void set_cork(int fd, int on) {
    SYS(setsockopt, fd, IPPROTO_TCP, TCP_CORK, &on, sizeof on);
}

static void enter_in_table(struct executor *executor, const struct entry *entry) {
    struct connection *connection = entry->connection;
    if (connection->corked && !connection->kernel_corked) {
        set_cork(entry->fd, 1);
        connection->kernel_corked = true;
    }
    if (entry->length) {
        struct call *call = &executor->table.calls[executor->table.count++];
        *call = (struct call){SYS_sendto,
                              {entry->fd, (long)(executor->arena + entry->offset), entry->length,
                               MSG_DONTWAIT | MSG_NOSIGNAL | (entry->more ? MSG_MORE : 0)}};
        faults_inject(call);
        STORE(connection->kernel_more, entry->more);
    } else if (connection->push_owed && !connection->kernel_corked) {
        set_cork(entry->fd, 0);
        STORE(connection->kernel_more, false);
    }
    connection->push_owed = false;
}

static void settle(const struct executor *executor, const struct entry *entry, long sent) {
    if (UNLIKELY(sent != entry->length))
        trouble_begin(entry, executor->arena + entry->offset, faults_disguise(sent));
    /* Last, so that whoever sees it clear also sees the trouble. */
    STORE(entry->connection->held, false);
}

static void drop_first(struct executor *executor, unsigned count) {
    for (unsigned i = count; i < executor->count; i++)
        executor->entries[i - count] = executor->entries[i];
    STORE(executor->count, executor->count - count);
}

unsigned executor_collect(struct executor *executor, bool waits) {
    unsigned count = 0;
    long sent = 0;
    while (count < executor->posted && table_collect(&executor->table, waits, &sent))
        settle(executor, &executor->entries[count++], sent);
    STORE(executor->posted, executor->posted - count);
    if (count)
        drop_first(executor, count);
    return count;
}

/* A cork or a push takes a call of this thread's, in its turn. */
void executor_post(struct executor *executor) {
    struct table *table = &executor->table;
    if (executor->count == TABLE_CALLS)
        executor_collect(executor, false);
    while (executor->posted < executor->count) {
        const struct entry *entry = &executor->entries[executor->posted];
        if (!entry->length || entry->connection->corked || !table_can_post(table)) {
            executor_flush_locked(executor);
            return;
        }
        table->count = 0;
        enter_in_table(executor, entry);
        table_post(table, &table->calls[0]);
        COUNT(flushes);
        STORE(executor->posted, executor->posted + 1);
    }
}

void executor_flush_first(struct executor *executor, unsigned count) {
    struct table *table = &executor->table;
    if (UNLIKELY(executor->posted)) {
        unsigned collected = executor_collect(executor, true);
        count -= SMALLER(count, collected);
    }
    table->count = 0;
    for (unsigned i = 0; i < count; i++)
        enter_in_table(executor, &executor->entries[i]);
    table_run(table, executor == own_executor);
    COUNT_MANY(flushes, table->count);
    COUNT_MANY(sends_grouped, table->count > 1 ? table->count : 0);

    const long *result = table->results;
    for (unsigned i = 0; i < count; i++)
        settle(executor, &executor->entries[i], executor->entries[i].length ? *result++ : 0);
    drop_first(executor, count);
}

/* A failure re-arms such a registration, which after the wait would be one edge too many. */
static bool holds_for_edge_triggered(const struct executor *executor) {
    for (unsigned i = 0; i < executor->count; i++)
        if (executor->entries[i].connection->watch.events & EPOLLET)
            return true;
    return false;
}

void executor_send_off(struct executor *executor) {
    lock_take(&executor->lock);
    if (table_engine() == ENGINE_POLLED && !holds_for_edge_triggered(executor)) {
        executor_collect(executor, false);
        executor_post(executor);
    } else {
        executor_flush_locked(executor);
    }
    lock_release(&executor->lock);
}

void executor_flush(struct executor *executor) {
    lock_take(&executor->lock);
    executor_flush_locked(executor);
    lock_release(&executor->lock);
}

void executor_flush_through(struct executor *executor, unsigned long hold) {
    if (!executor)
        return;
    /* Entries leave in their order. Read in this one, the two can only understate how many have. */
    unsigned long begun = LOAD(executor->holds);
    unsigned count = LOAD(executor->count);
    if (count && begun < hold + count)
        executor_flush(executor);
}

bool connection_inspect(struct connection *connection, int fd) {
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    SYS(getsockopt, fd, IPPROTO_TCP, TCP_INFO, &info, &size);
    connection->segment = (uint16_t)SMALLER(info.tcpi_snd_mss, UINT16_MAX);
    return info.tcpi_state == TCP_ESTABLISHED || info.tcpi_state == TCP_CLOSE_WAIT;
}

static bool kernel_would_keep(const struct entry *entry) {
    struct connection *connection = entry->connection;
    if (!connection->corked && !entry->more)
        return false;
    if (entry->length >= SMALLEST_SEGMENT && !connection->segment)
        connection_inspect(connection, entry->fd);
    return entry->length < SMALLEST_SEGMENT || entry->length < connection->segment;
}

void flush_own_uncorked(void) {
    if (!holds_output())
        return;
    struct executor *executor = own_executor;
    lock_take(&executor->lock);
    unsigned count = executor->count;
    if (count && kernel_would_keep(&executor->entries[count - 1]))
        count--;
    if (count)
        executor_flush_first(executor, count);
    lock_release(&executor->lock);
}

void flush_all(void) {
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next)
        if (LOAD(executor->count))
            executor_flush(executor);
}

void flush_all_strictly(void) {
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next)
        executor_flush(executor);
}

void connection_flush(struct connection *connection) {
    if (!LOAD(connection->held))
        return;
    struct executor *owner = connection_lock(connection);
    if (owner->posted)
        executor_collect(owner, false);
    if (connection->held)
        executor_flush_locked(owner);
    lock_release(&owner->lock);
}

void executors_forked(void) {
    nobody.lock = pool_lock = (struct lock){0};
    free_executors = NULL;
    for (struct executor *executor = all_executors; executor; executor = executor->next_made) {
        executor->lock = (struct lock){0};
        table_close_ring(&executor->table);
        if (executor != own_executor) {
            executor->next_free = free_executors;
            free_executors = executor;
        }
    }
}
