#include "api/async/poster.h"
#include "api/export.h"
#include "calls/calls.h"

#include <linux/close_range.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <time.h>

#define FETCHED_AHEAD 32

static bool is_own(const struct poster *poster, const struct ferry_entry *entry) {
    uintptr_t offset = (uintptr_t)entry - (uintptr_t)poster;
    return poster && offset < sizeof poster->page.entries && offset % sizeof *entry == 0 &&
           poster->taken[offset / sizeof *entry];
}

EXPORTED int ferry_async_take(struct ferry_entry **entry) {
    if (UNLIKELY(!entry))
        return -EFAULT;
    if (UNLIKELY(!own_poster)) {
        int saved_errno = errno;
        int error = poster_make_own();
        errno = saved_errno;
        if (error)
            return error;
    }
    struct poster *poster = own_poster;
    if (UNLIKELY(poster->taken_count == FERRY_PAGE_ENTRIES))
        return -EAGAIN;
    uint8_t index = poster->cursor;
    while (poster->taken[index])
        index++;
    poster->taken[index] = true;
    poster->taken_count++;
    poster->cursor = index + 1;
    /* The other core still has a copy from the entry's last use. */
    if (!poster->taken[(uint8_t)(index + FETCHED_AHEAD)])
        arch_prefetch_for_writing(&poster->page.entries[(uint8_t)(index + FETCHED_AHEAD)]);
    *entry = &poster->page.entries[index];
    **entry = (struct ferry_entry){0};
    return 0;
}

static bool is_owned_futex(int operation) {
    int command = operation & FUTEX_CMD_MASK;
    return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 || command == FUTEX_UNLOCK_PI ||
           command == FUTEX_TRYLOCK_PI || command == FUTEX_WAIT_REQUEUE_PI;
}

static __attribute__((noinline)) bool arguments_name_caller(const struct ferry_entry *entry,
                                                            unsigned traits) {
    int first = (int)entry->args[0];
    /* glibc gives pselect a pointer even for no mask, and that may not be followed here. */
    if (MASK_ARGUMENT(traits) >= 0)
        return entry->args[MASK_ARGUMENT(traits)];
    switch (entry->number) {
    case SYS_futex:
        return is_owned_futex((int)entry->args[1]);
    case SYS_close_range:
        return entry->args[2] & CLOSE_RANGE_UNSHARE;
    case SYS_getrusage:
        return first == RUSAGE_THREAD;
    default:
        return first == CLOCK_THREAD_CPUTIME_ID || first < 0;
    }
}

static bool needs_caller(const struct ferry_entry *entry) {
    struct call_facts facts = facts_of(entry->number);
    if ((facts.traits & (CALLER_ONLY | OWN_STATE)) || facts.effect == EFFECT_IDENTITY)
        return true;
    return UNLIKELY((facts.traits & MAY_NAME_CALLER) || MASK_ARGUMENT(facts.traits) >= 0) &&
           arguments_name_caller(entry, facts.traits);
}

EXPORTED int ferry_async_submit(struct ferry_entry *entry) {
    struct poster *poster = own_poster;
    if (UNLIKELY(!is_own(poster, entry) || entry->status == ENTRY_POSTED))
        return -EINVAL;
    /* Numbers beyond the list may be another ABI's names for the same calls. */
    bool is_unknown = (unsigned)entry->number >= CALL_LIMIT;
    if (UNLIKELY(is_unknown || needs_caller(entry))) {
        entry->result = is_unknown ? -ENOSYS : -EPERM;
        entry->status = ENTRY_DONE;
        return is_unknown ? 0 : -EPERM;
    }
    poster_check_in(poster);
    page_post(&poster->page, entry, poster->has_paused);
    poster->has_paused = false;
    if (UNLIKELY(!polled_is_awake() || LOAD(poster->page.refused)))
        poster_seek_service(poster);
    return 0;
}

EXPORTED int ferry_async_test(const struct ferry_entry *entry) {
    struct poster *poster = own_poster;
    if (UNLIKELY(!is_own(poster, entry) || entry->status == ENTRY_UNPOSTED))
        return -EINVAL;
    if (entry_is_done(entry))
        return 1;
    poster_check_in(poster);
    if (UNLIKELY(LOAD(poster->page.refused)))
        poster_seek_service(poster);
    return entry_is_done(entry);
}

EXPORTED int ferry_async_wait(const struct ferry_entry *entry, int milliseconds) {
    int done = ferry_async_test(entry);
    return done ? SMALLER(done, 0) : poster_wait(own_poster, entry, milliseconds);
}

EXPORTED int ferry_async_wait_all(int milliseconds) {
    return own_poster ? poster_wait(own_poster, NULL, milliseconds) : 0;
}

/* Results lie in the other core's cache, and are mostly collected in their order. Fetched one by
 * one they would cost more than all the rest. A near one is fetched again, in case it was not
 * done. */
static void fetch_ahead(struct poster *poster, uint8_t index) {
    const struct ferry_entry *entries = poster->page.entries;
    uint8_t ahead = poster->fetched_to;
    if ((uint8_t)(ahead - index) > FETCHED_AHEAD || ahead == index)
        ahead = index + 1;
    for (; (uint8_t)(ahead - index) < FETCHED_AHEAD && poster->taken[ahead]; ahead++)
        __builtin_prefetch(&entries[ahead]);
    poster->fetched_to = ahead;
    __builtin_prefetch(&entries[(uint8_t)(index + 4)]);
}

EXPORTED long ferry_async_collect(struct ferry_entry *entry) {
    struct poster *poster = own_poster;
    if (UNLIKELY(!is_own(poster, entry)))
        return -EINVAL;
    if (LOAD(entry->status) == ENTRY_POSTED)
        poster_wait(poster, entry, -1);
    poster->taken[entry - poster->page.entries] = false;
    poster->taken_count--;
    fetch_ahead(poster, entry - poster->page.entries);
    return entry->status == ENTRY_DONE ? entry->result : -ECANCELED;
}

EXPORTED int ferry_async_set_cores(const char *list) {
    return list ? posters_set_cores(list) : -EFAULT;
}
