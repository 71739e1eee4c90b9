#include "table/polled.h"

#include "base/lock.h"
#include "calls/timeouts.h"

#include <linux/futex.h>
#include <time.h>

#define SPIN_CYCLES (300 * CYCLES_PER_US)
#define FURTHER_SPIN_CYCLES (20 * CYCLES_PER_US) /* of any seat but the first */
#define GRACE_CYCLES (3 * CYCLES_PER_US)         /* far longer than a store takes to be seen */
#define IDLE_NS SECOND
#define CALLS_IN_A_ROW 32 /* from one page */
#define CROWDED_PASSES_TO_GROW 16

/* How long a call may keep its seat: briefly while calls are blocking, and otherwise longer. */
#define SHORTEST_TICK_NS (MILLISECOND / 20)
#define LONGEST_TICK_NS MILLISECOND

enum { VACANT, ASLEEP, AWAKE };

struct seat {
    int state; /* a futex */
    unsigned core;
    unsigned tenant; /* tells its threads apart */
    unsigned generation;

    /* Odd during a call. Whoever makes it even again has the claim to the page. */
    unsigned long call;
    struct page *page;
    struct ferry_entry *entry;
    unsigned long call_at_tick;
} OWN_LINE;

struct page *polled_pages;
bool polled_has_spare_core;
OWN_LINE int polled_threads_awake;

static OWN_LINE struct lock lock; /* for the seats' states and the supervisor's */
static const struct polled_host *host;
static struct seat seats[MOST_SEATS];
static unsigned seat_count;
static unsigned generation;
static struct seat supervisor;

static void sleep_in(struct seat *seat, int state, long duration) {
    const struct timespec time = timespec_of(duration);
    SYS(futex, &seat->state, FUTEX_WAIT_PRIVATE, state, &time);
}

static void set_state(struct seat *seat, int state) {
    bool slept = seat->state == ASLEEP;
    if (seat != &supervisor)
        __atomic_add_fetch(&polled_threads_awake, (state == AWAKE) - (seat->state == AWAKE),
                           __ATOMIC_SEQ_CST);
    seat->tenant += state == VACANT;
    STORE(seat->state, state);
    if (slept)
        SYS(futex, &seat->state, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static bool fill(struct seat *seat, void (*function)(void *)) {
    bool is_new = seat->state == VACANT;
    set_state(seat, AWAKE);
    if (!is_new)
        return true;
    seat->generation = generation;
    /* The supervisor may be dismissed before it has started. */
    if (seat == &supervisor
            ? host->start_thread(SUPERVISOR, function, (void *)(uintptr_t)seat->tenant)
            : host->start_thread(seat - seats, function, seat))
        return true;
    set_state(seat, VACANT);
    return false;
}

static void serve_pages(void *argument);

/* With the lock: one more thread, if there is a seat. */
static bool recruit(void) {
    for (unsigned i = 0; i < seat_count; i++)
        if (seats[i].state != AWAKE)
            return fill(&seats[i], serve_pages);
    return true;
}

bool polled_wake(void) {
    lock_take(&lock);
    bool awake = polled_threads_awake || recruit();
    lock_release(&lock);
    return awake;
}

static bool wants_service(const struct page *page) {
    return page_has_work(page) && !LOAD(page->refused);
}

static bool any_work(void) {
    for (const struct page *page = LOAD(polled_pages); page; page = page->next)
        if (wants_service(page))
            return true;
    return false;
}

static void pin(unsigned first, unsigned count) {
    struct cores cores = {0};
    for (unsigned i = first; i < first + count; i++)
        cores_add(&cores, seats[i].core);
    SYS(sched_setaffinity, 0, sizeof cores, &cores);
}

/* With the lock. True if its thread has been in one call since the last tick, and has lost it. */
static bool unseat_if_blocked(struct seat *seat) {
    unsigned long call = LOAD(seat->call);
    bool blocked = call % 2 && call == seat->call_at_tick &&
                   __atomic_compare_exchange_n(&seat->call, &call, call + 1, false,
                                               __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    seat->call_at_tick = call;
    if (!blocked)
        return false;
    page_leave_running(seat->page, seat->entry);
    page_release(seat->page);
    set_state(seat, VACANT);
    return true;
}

static void supervise(void *its_tenant) {
    unsigned tenant = (uintptr_t)its_tenant;
    lock_take(&lock);
    pin(0, seat_count);
    for (long tick = LONGEST_TICK_NS; supervisor.tenant == tenant;) {
        bool unseated = false;
        for (unsigned i = 0; i < MOST_SEATS; i++)
            unseated |= unseat_if_blocked(&seats[i]);
        if (unseated || (!polled_threads_awake && any_work()))
            recruit();
        tick = unseated ? SHORTEST_TICK_NS : SMALLER(2 * tick, LONGEST_TICK_NS);
        if (!polled_threads_awake && !any_work())
            set_state(&supervisor, supervisor.state == AWAKE ? ASLEEP : VACANT);
        else if (supervisor.state != AWAKE)
            set_state(&supervisor, AWAKE);
        int state = supervisor.state;
        lock_release(&lock);
        if (state != VACANT)
            sleep_in(&supervisor, state, state == AWAKE ? tick : IDLE_NS);
        lock_take(&lock);
    }
    lock_release(&lock);
}

/* With the lock, on a thread that has just woken. */
static void call_supervisor(const struct seat *seat) {
    if (host->may_run && seat->generation == generation && supervisor.state != AWAKE)
        fill(&supervisor, supervise);
}

/* The page's own thread will start one that is fit for it. */
static void refuse(struct page *page) {
    __atomic_store_n(&page->refused, true, __ATOMIC_SEQ_CST);
    page_notify(page);
}

enum outcome { SERVED, UNSEATED, REFUSED };

static enum outcome run_supervised(struct seat *seat, struct page *page,
                                   struct ferry_entry *entry) {
    if (!host->may_run(page, entry)) {
        page_put_back(page, entry);
        return REFUSED;
    }
    unsigned long call = LOAD(seat->call) + 1;
    seat->page = page;
    seat->entry = entry;
    STORE(seat->call, call);
    long result = 0;
    /* Only glibc's own signals come here, and they are not the poster's concern. */
    do
        result = entry_call(entry);
    while (UNLIKELY(result == -EINTR) && entry->number != SYS_close);
    bool seated = __atomic_compare_exchange_n(&seat->call, &call, call + 1, false, __ATOMIC_SEQ_CST,
                                              __ATOMIC_SEQ_CST);
    /* The supervisor has the lock until it has listed the entry as running. */
    if (UNLIKELY(!seated)) {
        lock_take(&lock);
        lock_release(&lock);
    }
    page_finish(page, entry, result, !seated);
    return seated ? SERVED : UNSEATED;
}

/* With the claim, which it gives up. False if the thread has lost its seat. */
static bool serve(struct seat *seat, struct page *page) {
    enum outcome outcome = SERVED;
    struct ferry_entry *entry = NULL;
    for (int i = 0; outcome == SERVED && i < CALLS_IN_A_ROW && (entry = page_next(page)); i++) {
        if (host->may_run)
            outcome = run_supervised(seat, page, entry);
        else
            page_finish(page, entry, entry_call(entry), false);
    }
    if (outcome == UNSEATED)
        return false;
    if (outcome == REFUSED)
        refuse(page);
    page_release(page);
    return true;
}

/* Returns when there has been no work for a while, or the thread is dismissed. False if it has lost
 * its seat. */
static bool spin(struct seat *seat) {
    uint64_t limit = !polled_has_spare_core ? 0 : seat == seats ? SPIN_CYCLES : FURTHER_SPIN_CYCLES;
    unsigned crowded_passes = 0;
    for (uint64_t busy_at = arch_cycles(); seat->generation == LOAD(generation);) {
        unsigned served = 0;
        for (struct page *page = LOAD(polled_pages); page; page = page->next) {
            if (!wants_service(page) || !page_claim(page))
                continue;
            if (UNLIKELY(!serve(seat, page)))
                return false;
            served++;
        }
        crowded_passes = served > 1 ? crowded_passes + 1 : 0;
        if (crowded_passes >= CROWDED_PASSES_TO_GROW &&
            LOAD(polled_threads_awake) < (int)LOAD(seat_count)) {
            crowded_passes = 0;
            lock_take(&lock);
            if (seat->generation == generation)
                recruit();
            lock_release(&lock);
        }
        uint64_t now = arch_cycles();
        if (served)
            busy_at = now;
        else if (now - busy_at > limit)
            break;
        else
            arch_relax();
    }
    return true;
}

/* Without the lock: whether a post has come that may have counted on this thread. */
static bool is_work_coming(void) {
    for (uint64_t start = arch_cycles(); arch_cycles() - start < GRACE_CYCLES;)
        arch_relax();
    return any_work();
}

/* With the lock, which it drops meanwhile. False if the thread is to end. */
static bool rest(struct seat *seat) {
    unsigned tenant = seat->tenant;
    set_state(seat, seat->generation == generation ? ASLEEP : VACANT);
    if (seat->tenant != tenant)
        return false;
    lock_release(&lock);
    bool wanted = is_work_coming();
    if (!wanted)
        sleep_in(seat, ASLEEP, IDLE_NS);
    lock_take(&lock);
    if (seat->tenant == tenant && seat->state == ASLEEP)
        set_state(seat, wanted ? AWAKE : VACANT);
    return seat->tenant == tenant;
}

/* With the lock, after a call that others may have been delayed for. A new thread would inherit
 * from this one, which a dismissed one must not let it. */
static void hand_on(unsigned own_generation) {
    if (polled_threads_awake || !any_work())
        return;
    if (own_generation == generation || seats[0].state == ASLEEP) {
        recruit();
        return;
    }
    for (struct page *page = polled_pages; page; page = page->next)
        if (wants_service(page))
            refuse(page);
}

static void serve_pages(void *argument) {
    struct seat *seat = argument;
    bool seated = true;
    lock_take(&lock);
    unsigned own_generation = seat->generation;
    pin(seat - seats, 1);
    do {
        call_supervisor(seat);
        lock_release(&lock);
        seated = spin(seat);
        lock_take(&lock);
    } while (seated && rest(seat));
    if (!seated)
        hand_on(own_generation);
    lock_release(&lock);
}

unsigned polled_serve_here(struct page *page) {
    unsigned count = 0;
    if (!page_claim(page))
        return 0;
    for (struct ferry_entry *entry; (entry = page_next(page)); count++)
        page_finish(page, entry, entry_call(entry), false);
    page_release(page);
    return count;
}

/* With the lock. */
static bool empty_old_seats(void) {
    bool empty = true;
    for (struct seat *seat = seats; seat < seats + MOST_SEATS; seat++) {
        if (seat->state == ASLEEP && seat->generation != generation)
            set_state(seat, VACANT);
        if (seat->state == AWAKE && seat->generation != generation)
            empty &= unseat_if_blocked(seat);
    }
    return empty;
}

void polled_dismiss(void) {
    lock_take(&lock);
    STORE(generation, generation + 1);
    set_state(&supervisor, VACANT);
    while (!empty_old_seats()) {
        lock_release(&lock);
        sleep_ns(SHORTEST_TICK_NS);
        lock_take(&lock);
    }
    lock_release(&lock);
    if (is_work_coming())
        polled_wake();
}

static unsigned count_of(const struct cores *cores) {
    unsigned count = 0;
    for (unsigned core = 0; core < MOST_CORES; core++)
        count += cores_have(cores, core);
    return count;
}

void polled_configure(const struct polled_host *new_host, const struct cores *cores) {
    struct cores own = {0};
    if (SYS(sched_getaffinity, 0, sizeof own, &own) < 0)
        cores_add(&own, 0);
    unsigned wanted = count_of(cores);
    if (!wanted) {
        cores = &own;
        wanted = LARGER(count_of(&own) / 4, 1);
    }
    lock_take(&lock);
    host = new_host;
    unsigned count = 0;
    for (unsigned core = MOST_CORES; core-- > 0 && count < SMALLER(wanted, MOST_SEATS);)
        if (cores_have(cores, core))
            seats[count++].core = core;
    STORE(seat_count, count);
    STORE(polled_has_spare_core, count_of(&own) > 1 || !cores_have(&own, seats[0].core));
    lock_release(&lock);
    polled_dismiss();
}

void polled_add_page(struct page *page) {
    lock_take(&lock);
    page->next = polled_pages;
    STORE(polled_pages, page);
    lock_release(&lock);
}

void polled_forked(void) {
    lock = (struct lock){0};
    polled_threads_awake = 0;
    supervisor.state = VACANT;
    for (unsigned i = 0; seat_count && i < MOST_SEATS; i++)
        seats[i] = (struct seat){.core = seats[i].core};
    for (struct page *page = polled_pages; page; page = page->next) {
        page->started = page->posted;
        /* The fork may have come between the two stores of a post. */
        page->order[(page->posted - 1) % FERRY_PAGE_ENTRIES].lap = lap_of(page->posted - 1);
        page->delayed_count = 0;
        page->claimed = page->recheck = page->refused = false;
    }
}
