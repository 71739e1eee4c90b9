#include "table/page.h"

#include "base/lock.h"
#include "calls/calls.h"

/* What a call does with the descriptor in its first argument. */
enum { INPUT = 1, OUTPUT = 2, INPUT_AT_OFFSET = 4, BARRIER = 8 };

static unsigned use_of(const struct ferry_entry *entry) {
    struct call_facts facts = facts_of(entry->number);
    if (!(facts.traits & FD(0)) || ((facts.traits & PATH) && (int)entry->args[0] < 0))
        return 0;
    switch (entry->number) {
    case SYS_close:
    case SYS_lseek:
        return BARRIER;
    case SYS_pread64:
    case SYS_preadv:
    case SYS_openat:
        return INPUT_AT_OFFSET;
    case SYS_accept:
    case SYS_accept4:
        return INPUT;
    default:
        return facts.effect == EFFECT_RECEIVE || facts.effect == EFFECT_WAIT ? INPUT : OUTPUT;
    }
}

static bool must_follow(const struct ferry_entry *later, const struct ferry_entry *earlier) {
    static const uint8_t follows[] = {
        [INPUT] = INPUT | BARRIER,
        [OUTPUT] = OUTPUT | INPUT_AT_OFFSET | BARRIER,
        [INPUT_AT_OFFSET] = OUTPUT | BARRIER,
        [BARRIER] = INPUT | OUTPUT | INPUT_AT_OFFSET | BARRIER,
    };
    return (int)later->args[0] == (int)earlier->args[0] &&
           (follows[use_of(later)] & use_of(earlier));
}

/* An entry that is done may be in new use already. Then `recheck` is set, and puts that right. */
static bool follows_any(const struct page *page, const struct ferry_entry *entry, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (must_follow(entry, &page->entries[page->delayed[i].index]))
            return true;
    return false;
}

static struct ferry_entry *next_delayed(struct page *page) {
    struct ferry_entry *found = NULL;
    unsigned kept = 0;
    __atomic_store_n(&page->recheck, false, __ATOMIC_SEQ_CST);
    for (unsigned i = 0; i < page->delayed_count; i++) {
        struct delayed delayed = page->delayed[i];
        struct ferry_entry *entry = &page->entries[delayed.index];
        if (!delayed.running && !found && !follows_any(page, entry, kept))
            found = entry;
        else if (!delayed.running || LOAD(page->unfinished[delayed.index]))
            page->delayed[kept++] = delayed;
    }
    page->delayed_count = kept;
    if (found)
        STORE(page->recheck, true);
    return found;
}

struct ferry_entry *page_next(struct page *page) {
    struct ferry_entry *entry = NULL;
    while (!entry) {
        /* In this order, so that a finished entry leaves the list before it is seen posted anew. */
        bool is_posted = LOAD(page->posted) != page->started;
        if (UNLIKELY(LOAD(page->recheck))) {
            entry = next_delayed(page);
            continue;
        }
        if (!is_posted)
            return NULL;
        uint8_t index = page->order[page->started % FERRY_PAGE_ENTRIES];
        STORE(page->started, page->started + 1);
        if (UNLIKELY(follows_any(page, &page->entries[index], page->delayed_count)))
            page->delayed[page->delayed_count++] = (struct delayed){index, false};
        else
            entry = &page->entries[index];
    }
    STORE(page->unfinished[entry - page->entries], true);
    return entry;
}

/* It follows none of the others, so it can stand first. */
static void delay_first(struct page *page, const struct ferry_entry *entry, bool running) {
    for (unsigned i = page->delayed_count++; i > 0; i--)
        page->delayed[i] = page->delayed[i - 1];
    page->delayed[0] = (struct delayed){(uint8_t)(entry - page->entries), running};
    STORE(page->recheck, true);
}

void page_put_back(struct page *page, const struct ferry_entry *entry) {
    delay_first(page, entry, false);
}

void page_leave_running(struct page *page, const struct ferry_entry *entry) {
    delay_first(page, entry, true);
}

void page_notify(struct page *page) {
    if (UNLIKELY(LOAD(page->awaited))) {
        STORE(page->awaited, 0);
        futex_wake(&page->awaited);
    }
}

/* The poster sets `awaited` and then reads the status, so one of the two sees the other. */
void page_finish(struct page *page, struct ferry_entry *entry, long result, bool was_left) {
    if (UNLIKELY(was_left)) {
        STORE(page->unfinished[entry - page->entries], false);
        __atomic_store_n(&page->recheck, true, __ATOMIC_SEQ_CST);
    }
    entry->result = result;
    __atomic_store_n(&entry->status, ENTRY_DONE, __ATOMIC_SEQ_CST);
    page_notify(page);
}
