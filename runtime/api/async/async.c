#include "api/async/driven.h"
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
           poster->taken[offset / sizeof *entry] &&
           !(UNLIKELY(poster->driven) &&
             driven_has_callback(poster->driven, offset / sizeof *entry));
}

static int make_poster(void) {
    int saved_errno = errno;
    int error = poster_make_own();
    errno = saved_errno;
    return error;
}

EXPORTED int ferry_async_take(struct ferry_entry **entry) {
    if (UNLIKELY(!entry))
        return -EFAULT;
    int error = LIKELY(own_poster) ? 0 : make_poster();
    if (error)
        return error;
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

static ALWAYS_INLINE int submit(struct ferry_entry *entry, struct callback callback) {
    struct poster *poster = own_poster;
    if (UNLIKELY(!is_own(poster, entry) || LOAD(entry->status) == ENTRY_POSTED))
        return -EINVAL;
    if (UNLIKELY(callback.function && !poster->driven))
        return -ENOTSUP;
    /* Numbers beyond the list may be another ABI's names for the same calls. */
    bool is_unknown = (unsigned)entry->number >= CALL_LIMIT;
    if (UNLIKELY(!is_unknown && needs_caller(entry))) {
        entry->result = -EPERM;
        entry->status = ENTRY_DONE;
        return -EPERM;
    }
    if (UNLIKELY(poster->driven)) {
        driven_post(poster->driven, entry, callback);
    } else if (UNLIKELY(is_unknown)) {
        entry->result = -ENOSYS;
        entry->status = ENTRY_DONE;
    } else {
        poster_post(poster, entry);
    }
    return 0;
}

EXPORTED int ferry_async_submit(struct ferry_entry *entry) {
    return submit(entry, (struct callback){0});
}

EXPORTED int ferry_async_submit_then(struct ferry_entry *entry,
                                     void (*callback)(long result, void *arg), void *arg) {
    return callback ? submit(entry, (struct callback){callback, arg}) : -EINVAL;
}

EXPORTED int ferry_async_test(const struct ferry_entry *entry) {
    struct poster *poster = own_poster;
    if (UNLIKELY(!is_own(poster, entry) || LOAD(entry->status) == ENTRY_UNPOSTED))
        return -EINVAL;
    if (entry_is_done(entry))
        return 1;
    poster_check_in(poster);
    if (UNLIKELY(poster->driven))
        driven_make_calls(poster->driven);
    else if (UNLIKELY(LOAD(poster->page.refused)))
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
    poster_free_entry(poster, poster_index(poster, entry));
    fetch_ahead(poster, poster_index(poster, entry));
    return entry->status == ENTRY_DONE ? entry->result : -ECANCELED;
}

EXPORTED int ferry_async_set_cores(const char *list) {
    return list ? posters_set_cores(list) : -EFAULT;
}

EXPORTED int ferry_async_use_interrupts(uint64_t cycles) {
    int error = own_poster ? 0 : make_poster();
    return error ? error : driven_start(own_poster, cycles);
}

EXPORTED int ferry_async_use_threads(void) {
    return own_poster && own_poster->driven ? driven_stop(own_poster->driven) : 0;
}
