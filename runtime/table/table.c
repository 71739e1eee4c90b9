#include "table/table.h"

#include "calls/calls.h"
#include "control/host.h"
#include "process/log.h"
#include "process/process.h"
#include "table/ring.h"

static enum engine engine;

static enum engine choose_engine(void) {
    /* The ring's operations would get around a filter, and the polled engine's calls are untried.
     */
    if (settings.engine == ENGINE_DIRECT || process_has_filter)
        return ENGINE_DIRECT;
    if (settings.engine == ENGINE_POLLED)
        return ENGINE_POLLED;
    if (settings.engine == ENGINE_RING || host_crossing_ns() > RING_BREAK_EVEN_NS)
        return ENGINE_RING;
    return ENGINE_DIRECT;
}

static void use_engine(enum engine chosen) {
    STORE(engine, chosen);
    STORE(control.engine, chosen);
    log_line("engine: ", engine_names[chosen]);
}

enum engine table_engine(void) {
    if (UNLIKELY(LOAD(engine) == ENGINE_AUTO))
        use_engine(choose_engine());
    return LOAD(engine);
}

static bool has_ring(struct table *table) {
    if (!table->ring && !table->ring_refused) {
        int error = ring_open(&table->ring, TABLE_CALLS, 0);
        table->ring_refused = error;
        if (error == -EPERM || error == -ENOSYS)
            use_engine(ENGINE_DIRECT);
    }
    return table->ring;
}

static bool prepare(struct io_uring_sqe *entry, const struct call *call) {
    const long *arg = call->arg;
    /* Without MSG_DONTWAIT the ring would wait for room, whatever the socket's mode. */
    if (RING_OPERATION(facts_of(call->number).traits) != IORING_OP_SEND || arg[4] ||
        !(arg[3] & MSG_DONTWAIT))
        return false;
    io_uring_prep_send(entry, (int)arg[0], (const void *)arg[1], arg[2], (int)arg[3]);
    return true;
}

/* Runs the first calls in one crossing, and returns how many. Each completes inside the submit, so
 * nothing is ever in flight. */
static unsigned run_in_ring(struct table *table) {
    unsigned prepared = 0;
    for (; prepared < table->count &&
           prepare(ring_entry(table->ring, prepared), &table->calls[prepared]);
         prepared++)
        ring_entry(table->ring, prepared)->user_data = prepared;
    unsigned taken = ring_submit(table->ring, prepared);
    COUNT(ring_entries);
    COUNT_MANY(sends_batched, taken > 1 ? taken : 0);
    for (unsigned reaped = 0; reaped < taken; reaped++) {
        struct io_uring_cqe completion;
        while (!ring_reap(table->ring, &completion))
            SYS(io_uring_enter, table->ring->queues.ring_fd, 0, 1, IORING_ENTER_GETEVENTS);
        table->results[completion.user_data] = completion.res;
    }
    return taken;
}

void table_run(struct table *table, bool may_use_ring) {
    unsigned done = 0;
    if (table->count > 1 && may_use_ring && table_engine() == ENGINE_RING && has_ring(table))
        done = run_in_ring(table);
    for (; done < table->count; done++)
        table->results[done] = call_now(&table->calls[done]);
}

void table_close_ring(struct table *table) {
    if (!table->ring)
        return;
    table->ring_refused = table->ring->pid == control.pid;
    ring_close(table->ring);
    table->ring = NULL;
}
