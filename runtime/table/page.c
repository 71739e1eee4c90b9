#include "table/page.h"

#include "base/lock.h"
#include "calls/calls.h"

/* What a call does with a descriptor. */
enum { INPUT = 1, OUTPUT = 2, INPUT_AT_OFFSET = 4, BARRIER = 8 };

static unsigned descriptor_arguments(const struct ferry_entry *entry) {
    bool replaces = entry->number == SYS_dup2 || entry->number == SYS_dup3;
    return (facts_of(entry->number).traits & FD_ARGUMENTS) | (replaces ? FD(1) : 0);
}

static unsigned use_as(const struct ferry_entry *entry, int argument) {
    enum effect effect = facts_of(entry->number).effect;
    switch (entry->number) {
    case SYS_close:
    case SYS_lseek:
        return BARRIER;
    case SYS_dup2:
    case SYS_dup3:
        return argument ? BARRIER : INPUT_AT_OFFSET;
    case SYS_pread64:
    case SYS_preadv:
    case SYS_openat:
    case SYS_mmap:
        return INPUT_AT_OFFSET;
    case SYS_accept:
    case SYS_accept4:
        return INPUT;
    case SYS_sendfile:
        return !argument ? OUTPUT : entry->args[2] ? INPUT_AT_OFFSET : INPUT;
    case SYS_splice:
    case SYS_copy_file_range:
        return argument ? OUTPUT : INPUT;
    default:
        return effect == EFFECT_RECEIVE || effect == EFFECT_WAIT ? INPUT : OUTPUT;
    }
}

static unsigned uses_of(const struct ferry_entry *entry, int fd) {
    unsigned uses = 0;
    if (entry->number == SYS_close_range && (unsigned)fd >= (unsigned)entry->args[0] &&
        (unsigned)fd <= (unsigned)entry->args[1])
        return BARRIER;
    for (unsigned named = descriptor_arguments(entry); named; named &= named - 1)
        if ((int)entry->args[__builtin_ctz(named)] == fd)
            uses |= use_as(entry, __builtin_ctz(named));
    return uses;
}

/* Over the descriptors that the first names. */
static bool conflicts(const struct ferry_entry *entry, const struct ferry_entry *other) {
    static const uint8_t excluded[] = {
        [INPUT] = INPUT | BARRIER,
        [OUTPUT] = OUTPUT | INPUT_AT_OFFSET | BARRIER,
        [INPUT_AT_OFFSET] = OUTPUT | BARRIER,
        [BARRIER] = INPUT | OUTPUT | INPUT_AT_OFFSET | BARRIER,
    };
    for (unsigned named = descriptor_arguments(entry); named; named &= named - 1) {
        int fd = (int)entry->args[__builtin_ctz(named)];
        if (fd >= 0 && (excluded[use_as(entry, __builtin_ctz(named))] & uses_of(other, fd)))
            return true;
    }
    return false;
}

static bool must_follow(const struct ferry_entry *later, const struct ferry_entry *earlier) {
    return later->number == SYS_close_range ? conflicts(earlier, later) : conflicts(later, earlier);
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
    struct post post;
    while (!entry) {
        /* In this order, so that a finished entry leaves the list before it is seen posted anew. */
        bool is_posted = page_read_post(page, page->started, &post);
        if (UNLIKELY(LOAD(page->recheck))) {
            entry = next_delayed(page);
            continue;
        }
        if (!is_posted)
            return NULL;
        uint8_t index = post.index;
        page->rested |= post.after_pause;
        STORE(page->started, page->started + 1);
        /* The poster's core has it, and this call leaves time to fetch it. */
        if (page_read_post(page, page->started, &post))
            arch_prefetch_for_writing(&page->entries[post.index]);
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
