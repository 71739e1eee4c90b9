#include "table/table.h"

#include "control/host.h"
#include "process/log.h"
#include "process/process.h"
#include "table/ring.h"

static enum engine engine;

static enum engine choose_engine(void) {
    /* The ring's operations would get around a filter. */
    if (settings.engine == ENGINE_DIRECT || process_has_filter)
        return ENGINE_DIRECT;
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
        int error = ring_open(&table->ring, TABLE_CALLS);
        table->ring_refused = error;
        if (error == -EPERM || error == -ENOSYS)
            use_engine(ENGINE_DIRECT);
    }
    return table->ring;
}

void table_run(struct table *table, bool may_use_ring) {
    unsigned done = 0;
    if (table->count > 1 && may_use_ring && table_engine() == ENGINE_RING && has_ring(table))
        done = ring_run(table->ring, table->calls, table->results, table->count);
    for (; done < table->count; done++)
        table->results[done] = call_now(&table->calls[done]);
}

void table_close_ring(struct table *table) {
    if (table->ring)
        ring_close(table->ring);
    table->ring = NULL;
}
