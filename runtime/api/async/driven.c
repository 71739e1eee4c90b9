#include "api/async/driven.h"

#include "api/async/attempt.h"
#include "api/async/readiness.h"
#include "calls/timeouts.h"

#include <ferry/interrupt.h>
#include <linux/futex.h>

#define DEFAULT_INTERVAL 10000
#define SPARE_CALLBACKS 8 /* in one interrupt, beyond what those that were due can lead to */

/* A wait for descriptors cannot be woken by a system call thread, so it looks in between. */
#define FIRST_TICK_NS (MILLISECOND / 50)
#define LAST_TICK_NS MILLISECOND

struct driven {
    struct page twins;
    struct poster *poster;
    unsigned out_count;
    bool is_in_callback;
    bool is_silent;

    /* The entries that the system call threads have. */
    unsigned lent_count;
    uint8_t lent[FERRY_PAGE_ENTRIES];

    /* A ring of those whose callbacks are due. */
    unsigned due_first, due_count;
    uint8_t due[FERRY_PAGE_ENTRIES];

    struct readiness readiness;
    struct callback callbacks[FERRY_PAGE_ENTRIES];
};

static struct ferry_entry *entry_at(const struct driven *driven, uint8_t index) {
    return &driven->poster->page.entries[index];
}

bool driven_has_callback(const struct driven *driven, uint8_t index) {
    return driven->callbacks[index].function;
}

static void make_due(struct driven *driven, uint8_t index) {
    if (driven_has_callback(driven, index))
        driven->due[(driven->due_first + driven->due_count++) % FERRY_PAGE_ENTRIES] = index;
}

static void finish_twin(struct driven *driven, uint8_t index, bool was_left) {
    page_finish(&driven->twins, &driven->twins.entries[index], 0, was_left);
    driven->out_count--;
    make_due(driven, index);
}

static void attempt(struct driven *driven, uint8_t index, bool was_left) {
    struct ferry_entry *twin = &driven->twins.entries[index];
    struct ferry_entry *entry = entry_at(driven, index);
    enum outcome outcome = attempt_call(twin, was_left);
    if (outcome == ATTEMPT_DONE) {
        entry->result = twin->result;
        STORE(entry->status, ENTRY_DONE);
        finish_twin(driven, index, was_left);
        return;
    }
    if (!was_left)
        page_leave_running(&driven->twins, twin);
    if (outcome == ATTEMPT_NEEDS_THREAD) {
        driven->lent[driven->lent_count++] = index;
        poster_post(driven->poster, entry);
    } else if (outcome == ATTEMPT_NEEDS_PAUSE) {
        readiness_watch(&driven->readiness, index, ONLY_A_PAUSE, 0);
    } else {
        readiness_watch(&driven->readiness, index, (int)twin->args[0],
                        outcome == ATTEMPT_NEEDS_INPUT ? POLLIN : POLLOUT);
    }
}

static void start_posted(struct driven *driven) {
    for (const struct ferry_entry *twin; (twin = page_next(&driven->twins));)
        attempt(driven, (uint8_t)(twin - driven->twins.entries), false);
}

static void take_back_lent(struct driven *driven) {
    unsigned kept = 0;
    for (unsigned i = 0; i < driven->lent_count; i++) {
        uint8_t index = driven->lent[i];
        /* The program may have collected it, and taken it again. */
        if (LOAD(entry_at(driven, index)->status) != ENTRY_POSTED)
            finish_twin(driven, index, true);
        else
            driven->lent[kept++] = index;
    }
    driven->lent_count = kept;
    if (kept && UNLIKELY(LOAD(driven->poster->page.refused)))
        poster_seek_service(driven->poster);
}

static void retry_ready(struct driven *driven, long patience) {
    uint8_t ready[FERRY_PAGE_ENTRIES];
    unsigned count = readiness_collect(&driven->readiness, patience, ready);
    for (unsigned i = 0; i < count; i++)
        attempt(driven, ready[i], true);
}

static void advance(struct driven *driven) {
    if (readiness_is_due(&driven->readiness))
        retry_ready(driven, 0);
    if (driven->lent_count)
        take_back_lent(driven);
    if (page_has_work(&driven->twins))
        start_posted(driven);
}

void driven_make_calls(struct driven *driven) {
    advance(driven);
    readiness_arm(&driven->readiness);
}

static bool can_call_back(const struct driven *driven) {
    return driven->due_count && !driven->is_in_callback && !driven->is_silent;
}

/* What a callback posts is started at once, so a reply leaves in the interrupt that received its
 * request. Calls that never wait could keep that going for ever. */
static void run_callbacks(struct driven *driven) {
    for (unsigned left = 2 * driven->due_count + SPARE_CALLBACKS; left && can_call_back(driven);
         left--) {
        uint8_t index = driven->due[driven->due_first++ % FERRY_PAGE_ENTRIES];
        struct callback callback = driven->callbacks[index];
        driven->due_count--;
        driven->callbacks[index] = (struct callback){0};
        poster_free_entry(driven->poster, index);
        driven->is_in_callback = true;
        ferry_interrupt_disable(); /* a wait is no handler, so they could start */
        callback.function(entry_at(driven, index)->result, callback.argument);
        ferry_interrupt_enable();
        driven->is_in_callback = false;
        start_posted(driven);
    }
}

static void on_interrupt(void *argument) {
    struct driven *driven = argument;
    advance(driven);
    if (driven->due_count)
        run_callbacks(driven);
    readiness_arm(&driven->readiness);
}

void driven_post(struct driven *driven, struct ferry_entry *entry, struct callback callback) {
    uint8_t index = poster_index(driven->poster, entry);
    struct ferry_entry *twin = &driven->twins.entries[index];
    if (UNLIKELY(LOAD(twin->status) == ENTRY_POSTED))
        take_back_lent(driven);
    *twin = *entry;
    twin->result = 0;
    STORE(entry->status, ENTRY_POSTED);
    driven->callbacks[index] = callback;
    driven->out_count++;
    page_post(&driven->twins, twin, false);
}

/* The threads set a status and then read `awaited`, so one of the two sees the other. */
static void sleep_for_lent(struct driven *driven, long patience) {
    struct page *page = &driven->poster->page;
    unsigned count = driven->lent_count;
    const struct timespec time = timespec_of(patience);
    __atomic_store_n(&page->awaited, 1, __ATOMIC_SEQ_CST);
    if (page_has_work(page) && !polled_is_awake())
        poster_seek_service(driven->poster);
    take_back_lent(driven);
    if (driven->lent_count == count)
        SYS(futex, &page->awaited, FUTEX_WAIT_PRIVATE, 1, &time);
    STORE(page->awaited, 0);
}

static int wait_until(struct poster *poster, const struct ferry_entry *entry, long deadline) {
    struct driven *driven = poster->driven;
    for (long tick = FIRST_TICK_NS;; tick = SMALLER(2 * tick, LAST_TICK_NS)) {
        int saved_errno = errno;
        on_interrupt(driven);
        errno = saved_errno;
        if (entry ? LOAD(entry->status) != ENTRY_POSTED
                  : !driven->out_count && !can_call_back(driven))
            return 0;
        long left = SMALLER(deadline - poster_now_ns(), SECOND);
        if (left <= 0)
            return -ETIMEDOUT;
        if (can_call_back(driven))
            continue;
        if (driven->readiness.count)
            retry_ready(driven, driven->lent_count ? SMALLER(tick, left) : left);
        else
            sleep_for_lent(driven, left);
    }
}

/* The program is ending, and what its callbacks use may be gone. */
static void silence(struct poster *poster) {
    poster->driven->is_silent = true;
}

static void close_driven(struct poster *poster, bool is_inherited) {
    struct driven *driven = poster->driven;
    ferry_interrupt_remove(on_interrupt, driven);
    poster->driver = NULL;
    poster->driven = NULL;
    readiness_close(&driven->readiness, is_inherited);
    pages_unmap(driven, sizeof *driven);
}

static void close_own(struct poster *poster) {
    close_driven(poster, false);
}

/* The entries that were out are cancelled by now. */
static void forked(struct poster *poster) {
    struct driven *driven = poster->driven;
    if (poster != own_poster) {
        close_driven(poster, true);
        return;
    }
    for (unsigned index = 0; index < FERRY_PAGE_ENTRIES; index++)
        if (LOAD(driven->twins.entries[index].status) == ENTRY_POSTED)
            make_due(driven, (uint8_t)index);
    arch_fill(&driven->twins, 0, sizeof driven->twins);
    driven->out_count = driven->lent_count = 0;
    readiness_close(&driven->readiness, true);
}

static const struct poster_driver driver = {wait_until, silence, close_own, forked};

int driven_start(struct poster *poster, uint64_t cycles) {
    if (!poster->driven && poster_has_calls_out(poster))
        return -EBUSY;
    struct driven *driven = poster->driven ? poster->driven : pages_map(sizeof *driven);
    if (!driven)
        return -ENOMEM;
    int error = ferry_interrupt_register(cycles ? cycles : DEFAULT_INTERVAL, on_interrupt, driven);
    if (error && !poster->driven)
        pages_unmap(driven, sizeof *driven);
    if (error)
        return error;
    driven->poster = poster;
    poster->driven = driven;
    poster->driver = &driver;
    return 0;
}

int driven_stop(struct driven *driven) {
    take_back_lent(driven);
    if (driven->out_count || driven->due_count || driven->is_in_callback)
        return -EBUSY;
    close_own(driven->poster);
    return 0;
}
