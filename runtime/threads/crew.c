#include "threads/crew.h"

#include "control/cores.h"
#include "process/helper.h"
#include "process/log.h"
#include "process/process.h"
#include "threads/clock.h"
#include "threads/poller.h"
#include "threads/scheduler.h"
#include "threads/watchdog.h"

#define REVIEW_NS SECOND
#define SWITCHES_TO_GO_ON (settings.test_borrow ? 1 : 500) /* in one review */

/* Idle carriers cost nothing, and sending thousands of threads home and back costs much. */
#define POOR_REVIEWS_TO_END (settings.test_borrow ? 1 : 8)
#define RETRY_NS SECOND
#define WIND_DOWN_NS 2000L /* less than a thread takes to get home */

bool crew_is_open;
bool crew_is_refused;
uint64_t crew_identity;

static struct lock lock; /* for starting and stopping */
static struct extra_thread watchdog;
static bool stop_asked;
static long next_attempt;

static unsigned long count_switches(void) {
    unsigned long switches = 0;
    for (unsigned i = 0; i < carrier_count; i++)
        switches += LOAD(carriers[i]->switches);
    return switches;
}

/* A thread counts itself away and then checks that the crew is open, so none slips in behind. */
static void wind_down(void) {
    __atomic_store_n(&crew_is_open, false, __ATOMIC_SEQ_CST);
    while (LOAD(threads_away)) {
        threads_summon_all(COUNTER_home_for_stop);
        watchdog_look(clock_now());
        sleep_ns(MILLISECOND / 10 + LOAD(threads_away) * WIND_DOWN_NS);
    }
    carriers_end();
    watchdog_close();
    poller_close();
    log_line("carriers end", "");
}

static void watch(void *unused) {
    (void)unused;
    long review = clock_now() + REVIEW_NS;
    unsigned long switches = count_switches();
    unsigned long at_review = switches;
    int poor_reviews = 0;
    while (!LOAD(stop_asked) && process_accelerates()) {
        long now = clock_now();
        unsigned long before = switches;
        switches = count_switches();
        if (now >= review) {
            poor_reviews = switches - at_review >= SWITCHES_TO_GO_ON ? 0 : poor_reviews + 1;
            at_review = switches;
            review = now + REVIEW_NS;
        }
        if (poor_reviews == POOR_REVIEWS_TO_END)
            break;
        scheduler_watch_until(watchdog_look(now), switches == before ? review : 0);
    }
    wind_down();
}

static bool start(void) {
    if (!poller_open())
        return false;
    STORE(stop_asked, false);
    if (carriers_start(settings.carriers ? settings.carriers : usable_cores(MOST_CARRIERS))) {
        watchdog_open();
        STORE(crew_is_open, true);
        if (extra_thread_start(&watchdog, watch, NULL))
            return true;
    }
    wind_down();
    return false;
}

bool crew_may_start(void) {
    return !LOAD(crew_is_refused) && !LOAD(helper_pauses) && process_accelerates() &&
           !LOAD(watchdog.id) && clock_now() >= LOAD(next_attempt);
}

bool crew_start(uint64_t identity) {
    if (!lock_try(&lock))
        return false;
    if (crew_may_start()) {
        crew_identity = identity;
        bool started = start();
        if (!started)
            STORE(next_attempt, clock_now() + RETRY_NS);
        log_line(started ? "carriers start" : "threads stay at home, because ",
                 started ? "" : "the carriers could not start");
    }
    lock_release(&lock);
    return LOAD(crew_is_open);
}

void crew_stop(void) {
    lock_take(&lock);
    /* A program that keeps changing its identity would pay for one start after another. */
    if (LOAD(watchdog.id) && !settings.test_borrow)
        STORE(next_attempt, clock_now() + RETRY_NS);
    STORE(stop_asked, true);
    if (LOAD(watchdog.id))
        scheduler_rouse_watcher();
    extra_thread_join(&watchdog);
    lock_release(&lock);
}

void crew_refuse(const char *why) {
    if (!__atomic_exchange_n(&crew_is_refused, true, __ATOMIC_SEQ_CST))
        log_line("threads stay at home, because ", why);
    crew_stop();
}

void crew_forked(void) {
    lock = (struct lock){0};
    crew_is_open = false;
    next_attempt = 0;
    extra_thread_forked(&watchdog);
    carriers_forked();
    watchdog_close();
    poller_forked();
}
