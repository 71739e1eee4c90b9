#include "table/posting.h"

#include "base/lock.h"
#include "process/extra_thread.h"
#include "process/process.h"
#include "table/polled.h"

/* After this a send that nobody has started is made by its own thread. */
#define PATIENCE_CYCLES (20 * CYCLES_PER_US)

static struct extra_thread threads[MOST_SEATS];
static struct lock lock;
static bool configured;

static bool start_thread(unsigned seat, void (*function)(void *), void *argument) {
    extra_thread_join(&threads[seat]);
    return extra_thread_start(&threads[seat], function, argument);
}

bool table_can_post(struct table *table) {
    static const struct polled_host host = {start_thread, NULL};
    if (LIKELY(table->page))
        return true;
    table->page = pages_map(sizeof *table->page);
    if (!table->page)
        return false;
    lock_take(&lock);
    if (!configured)
        polled_configure(&host, &settings.syscall_cores);
    STORE(configured, true);
    lock_release(&lock);
    polled_add_page(table->page);
    return true;
}

void table_post(struct table *table, const struct call *call) {
    struct page *page = table->page;
    struct ferry_entry *entry = &page->entries[page->posted % TABLE_CALLS];
    entry->number = (int)call->number;
    for (size_t i = 0; i < LENGTH(call->arg); i++)
        entry->args[i] = call->arg[i];
    page_post(page, entry, false);
    COUNT(sends_posted);
    if (UNLIKELY(!polled_is_awake()) && !polled_wake())
        COUNT_MANY(posts_taken_back, polled_serve_here(page));
}

bool table_collect(struct table *table, bool waits, long *result) {
    const struct ferry_entry *entry = &table->page->entries[table->collected % TABLE_CALLS];
    if (!waits && !entry_is_done(entry))
        return false;
    for (uint64_t start = arch_cycles(); !entry_is_done(entry);) {
        if (polled_has_spare_core && arch_cycles() - start < PATIENCE_CYCLES) {
            arch_relax();
            continue;
        }
        unsigned taken = polled_serve_here(table->page);
        COUNT_MANY(posts_taken_back, taken);
        if (!taken)
            SYS(sched_yield);
    }
    table->collected++;
    *result = entry->result;
    return true;
}

void posting_stop(void) {
    if (!LOAD(configured))
        return;
    lock_take(&lock);
    polled_dismiss();
    for (unsigned i = 0; i < MOST_SEATS; i++)
        extra_thread_join(&threads[i]);
    lock_release(&lock);
}

void posting_forked(void) {
    lock = (struct lock){0};
    if (!configured)
        return;
    polled_forked();
    for (unsigned i = 0; i < MOST_SEATS; i++)
        extra_thread_forked(&threads[i]);
}
