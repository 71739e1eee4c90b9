#include "fuse/sockets/send.h"

#include "fuse/sockets/connections.h"
#include "fuse/sockets/faults.h"
#include "fuse/sockets/input.h"
#include "fuse/sockets/payload.h"
#include "fuse/sockets/streams.h"
#include "fuse/sockets/trouble.h"
#include "process/helper.h"
#include "process/process.h"

#include <linux/sock_diag.h>
#include <sys/socket.h>

#define LARGEST_BATCHED 4096
#define QUEUE_TO_BATCH 8

void (*before_holding)(void);
THREAD_LOCAL long ready_at_last_wait;
THREAD_LOCAL bool others_are_ready;
bool every_socket_has_low_water_mark;

/* At most this much of the send buffer goes to a send, with the kernel's own records. */
static long buffer_cost(long length) {
    return 2 * length + 1024;
}

static void use_room(struct connection *connection, long length) {
    long room = LOAD(connection->room) - buffer_cost(length);
    STORE(connection->room, room > 0 ? (int)room : 0);
}

static bool has_room(struct connection *connection, int fd, long length, long held) {
    if (LIKELY(LOAD(connection->room) >= buffer_cost(length)))
        return true;
    uint32_t memory[SK_MEMINFO_WMEM_QUEUED + 1] = {0};
    socklen_t size = sizeof memory;
    SYS(getsockopt, fd, SOL_SOCKET, SO_MEMINFO, memory, &size);
    /* A peer with a tiny window makes each byte cost more than the estimate. A small buffer can be
     * enlarged to make up for that, and a large one gets a wide margin. */
    long size_now = memory[SK_MEMINFO_SNDBUF];
    long vacant = size_now - memory[SK_MEMINFO_WMEM_QUEUED];
    long trusted = LARGER(vacant / 3, SMALLER(vacant, ARENA_BYTES));
    STORE(connection->room, (int)(vacant > size_now / 2 ? trusted : 0) + faults_extra_room());
    if (held)
        use_room(connection, held);
    return LOAD(connection->room) >= buffer_cost(length);
}

static bool is_open(struct connection *connection, int fd) {
    uint32_t doubt = LOAD(connection_doubt);
    if (LIKELY(LOAD(connection->doubt) == doubt))
        return true;
    if (!connection_inspect(connection, fd))
        return false;
    STORE(connection->doubt, doubt);
    return true;
}

/* Whether a complete reply waits for the next ones. With the ring they share a crossing. Without,
 * sends in a row still find the kernel's code in the caches and the peers awake; but that is only
 * worth a delay while requests queue anyway, and only for bytes that are copied already. */
static bool batches(long held) {
    if (settings.test_eager)
        return true;
    return ENABLED(batch) &&
           (table_engine() != ENGINE_DIRECT || others_are_ready ||
            (held > 0 && held <= LARGEST_BATCHED && ready_at_last_wait >= QUEUE_TO_BATCH));
}

/* With the lock, when nothing more is to join the last entry. */
static void end_reply(struct executor *executor) {
    if (table_engine() == ENGINE_POLLED)
        executor_post(executor);
    else if (!batches(executor->entries[executor->count - 1].length))
        executor_flush_locked(executor);
}

static struct entry *last_entry_for(struct executor *executor,
                                    const struct connection *connection) {
    struct entry *last =
        executor->count > executor->posted ? &executor->entries[executor->count - 1] : NULL;
    return last && last->connection == connection ? last : NULL;
}

/* With the connection claimed: the entry that its next bytes go to. NULL if nothing may be held. */
static struct entry *open_entry(struct executor *executor, struct connection *connection, int fd) {
    struct entry *entry = last_entry_for(executor, connection);
    if (!entry && executor->count)
        end_reply(executor);
    if (!entry && executor->posted && connection->held)
        executor_collect(executor, false);
    if (!entry && (connection->held || executor->count == TABLE_CALLS))
        executor_flush_locked(executor);
    if (!helper_on_duty() || !connection_holdable(connection) || connection->troubled ||
        !is_open(connection, fd))
        return NULL;
    if (!entry) {
        entry = &executor->entries[executor->count];
        *entry = (struct entry){.connection = connection, .fd = fd};
        connection->read_past = false;
        STORE(connection->held, true);
        STORE(executor->count, executor->count + 1);
        STORE(executor->holds, executor->holds + 1);
    }
    return entry;
}

/* A first look, without the lock, at whether a chance to hold can be taken. */
static bool may_hold(struct executor *executor, const struct connection *connection) {
    if (!connection_holdable(connection)) {
        COUNT(declined_socket);
        return false;
    }
    if (!helper_ready()) {
        if (LOAD(helper_refused))
            COUNT(declined_no_helper);
        else
            COUNT(declined_light_load);
        return false;
    }
    if (UNLIKELY(every_socket_has_low_water_mark)) {
        COUNT(declined_socket);
        return false;
    }
    if (UNLIKELY(!executor->guarded)) {
        executor_prepare_to_hold(executor);
        before_holding();
    }
    return true;
}

static char *arena_space(struct executor *executor) {
    /* Others only remove entries, and a cork's entry has no bytes yet. */
    unsigned count = LOAD(executor->count);
    if (!count || (count == 1 && !executor->entries[0].length))
        executor->used = 0;
    if (executor->used > ARENA_BYTES - LARGEST_HELD_SEND) {
        executor_flush(executor);
        executor->used = 0;
    }
    return executor->arena + executor->used;
}

/* Adds `length` staged bytes to the connection's entry, and flushes if nothing is to follow. */
static bool append(struct executor *executor, struct connection *connection, int fd, long length,
                   bool more, bool awaits_more) {
    connection_claim(connection, executor);
    /* What was sent without MSG_MORE must not wait behind it. */
    struct entry *entry = last_entry_for(executor, connection);
    if (more && entry && entry->length && !entry->more && !connection->corked)
        executor_flush_locked(executor);
    entry = open_entry(executor, connection, fd);
    bool appended = entry && has_room(connection, fd, length, entry->length);
    if (appended) {
        COUNT(sends_held);
        COUNT_MANY(sends_joined, entry->length > 0);
        if (!entry->length)
            entry->offset = executor->used;
        entry->length += length;
        entry->more = more;
        executor->used += length;
        use_room(connection, length);
        if (!awaits_more)
            end_reply(executor);
    } else {
        COUNT_MANY(declined_no_room, entry != NULL);
    }
    lock_release(&executor->lock);
    return appended;
}

/* Sends what is held with MSG_MORE, so that it shares a segment with the large send that follows.
 * An empty entry stands for the push that is owed if that send fails or is slow. */
static bool lead_in(struct executor *executor, struct connection *connection, int fd) {
    connection_claim(connection, executor);
    struct entry *entry = last_entry_for(executor, connection);
    bool leads = entry && entry->length && !entry->more && !connection->corked;
    if (leads)
        entry->more = true;
    executor_flush_locked(executor);
    if (leads) {
        executor->entries[0] = (struct entry){.connection = connection, .fd = fd};
        connection->push_owed = true;
        STORE(connection->held, true);
        STORE(executor->count, 1);
        if (!helper_on_duty() || connection->troubled)
            executor_flush_locked(executor);
    }
    lock_release(&executor->lock);
    return leads;
}

static void end_lead_in(struct executor *executor, struct connection *connection, bool pushed) {
    lock_take(&executor->lock);
    if (pushed && executor->count) {
        connection->push_owed = false;
        COUNT(sends_joined);
    }
    executor_flush_locked(executor);
    lock_release(&executor->lock);
}

static ALWAYS_INLINE long send_plainly(const struct call *call, struct connection *connection,
                                       int fd, const struct payload *payload) {
    bool led = false;
    if (UNLIKELY(LOAD(connection->held)) && payload->plain && !(payload->flags & MSG_MORE) &&
        own_executor && ENABLED(join))
        led = lead_in(own_executor, connection, fd);
    if (!led) {
        flush_own();
        connection_flush(connection);
    }
    long result = 0;
    if (UNLIKELY(LOAD(connection->troubled))) {
        enum emptiness emptiness = payload_emptiness(payload, call);
        if (emptiness != EMPTY)
            result = trouble_before_send(connection, fd, payload->flags, emptiness == NOT_EMPTY);
    }
    if (LIKELY(result == 0))
        result = streams_pass(call);

    if (LIKELY(result > 0 && payload->plain)) {
        use_room(connection, result);
        STORE(connection->kernel_more, payload->flags & MSG_MORE);
    } else if (result != CALL_RESTART) {
        STORE(connection->room, 0);
        STORE(connection->doubt, 0);
        drained_connection = NULL;
        STORE(connection->kernel_more, true);
    }
    if (led)
        end_lead_in(own_executor, connection, result > 0);
    return result;
}

/* The number of bytes that it has taken, or 0 if the call must be made. */
static ALWAYS_INLINE long try_to_hold(const struct call *call, struct connection *connection,
                                      int fd, struct payload *payload, struct executor *executor) {
    bool more = payload->flags & MSG_MORE;
    bool joins = send_awaits_more(&executor->history, connection, payload, connection->corked) &&
                 ENABLED(join);
    bool held = LOAD(connection->held);

    if (held && !ENABLED(join)) {
        connection_flush(connection);
        held = false;
    }
    if (!joins && !held && !batches(0)) {
        COUNT(declined_alone);
    } else if (may_hold(executor, connection)) {
        long length = payload_stage(payload, call, executor, arena_space(executor));
        COUNT_MANY(declined_large, length == PAYLOAD_LARGE);
        if (length > 0 && append(executor, connection, fd, length, more, joins)) {
            payload_commit(payload, call, length);
            return length;
        }
    }
    return 0;
}

long send_call(const struct call *call, struct connection *connection, int fd) {
    struct payload payload = payload_of(call);
    struct executor *executor = payload.plain && process_accelerates() ? executor_own() : NULL;
    long taken = executor ? try_to_hold(call, connection, fd, &payload, executor) : 0;
    return taken ? taken : send_plainly(call, connection, fd, &payload);
}

bool send_cork(struct connection *connection, int fd) {
    struct executor *executor = process_accelerates() && ENABLED(cork) ? executor_own() : NULL;
    if (!executor || connection->kernel_corked || !may_hold(executor, connection))
        return false;
    connection_claim(connection, executor);
    /* What was sent before the cork is not behind it. */
    if (connection->held && !connection->corked)
        executor_flush_locked(executor);
    bool corked = open_entry(executor, connection, fd) && !connection->kernel_corked;
    if (corked)
        connection->corked = true;
    lock_release(&executor->lock);
    return corked;
}

static bool uncork(struct connection *connection, bool closing) {
    struct executor *executor = own_executor;
    if (!executor || !LOAD(connection->held))
        return false;
    history_interrupt(&executor->history);
    connection_claim(connection, executor);
    struct entry *entry = last_entry_for(executor, connection);
    bool dropped = entry && connection->corked && !connection->kernel_corked;
    if (dropped) {
        COUNT_MANY(corks_dropped, closing ? 1 : 2);
        connection->corked = false;
        connection->push_owed = LOAD(connection->kernel_more) && !closing;
        entry->more = closing;
        end_reply(executor);
    }
    lock_release(&executor->lock);
    return dropped;
}

bool send_uncork(struct connection *connection) {
    return uncork(connection, false);
}

bool send_uncork_for_close(struct connection *connection) {
    return uncork(connection, true);
}
