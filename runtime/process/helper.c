#include "process/helper.h"

#include "base/lock.h"
#include "process/extra_thread.h"
#include "process/log.h"
#include "process/process.h"
#include "rules/load.h"

#include <linux/futex.h>
#include <time.h>

#define RETRY_NS SECOND

const struct helper_duties *helper_duties;
bool helper_running;
bool helper_refused;
int helper_pauses;

static struct lock lock; /* for starting and stopping */
static struct extra_thread thread;
static int stop_asked;
static struct load load;
static long next_attempt;

static bool sleep_until_tick(void) {
    const struct timespec time = {0, HELPER_TICK_NS};
    SYS(futex, &stop_asked, FUTEX_WAIT_PRIVATE, 0, &time);
    return !LOAD(stop_asked);
}

static void run(void *unused) {
    (void)unused;
    for (unsigned ticks = 1; sleep_until_tick(); ticks++) {
        helper_duties->tick();
        /* The starter may not have set helper_running yet. */
        if (ticks % HELPER_TICKS_PER_REVIEW || helper_duties->review() || !LOAD(helper_running))
            continue;
        __atomic_store_n(&helper_running, false, __ATOMIC_SEQ_CST);
        if (helper_duties->finish())
            break;
        STORE(helper_running, true);
    }
    log_line("holding stops", "");
}

static bool is_busy(void) {
    return settings.test_eager || (load_count(&load, helper_threshold) &&
                                   load_is_heavy(&load, helper_threshold, monotonic_ns()));
}

static void start(void) {
    if (next_attempt && monotonic_ns() < next_attempt)
        return;
    helper_duties->prepare();
    STORE(stop_asked, 0);
    bool started = extra_thread_start(&thread, run, NULL);
    STORE(helper_running, started);
    STORE(helper_refused, !started);
    next_attempt = started ? 0 : monotonic_ns() + RETRY_NS;
    log_line(started ? "holding starts"
                     : "nothing is held, because the helper thread could not start",
             "");
}

bool helper_start_if_busy(void) {
    if (LOAD(helper_pauses) || !lock_try(&lock))
        return false;
    if (!LOAD(helper_pauses) && !LOAD(thread.id) && is_busy())
        start();
    lock_release(&lock);
    return helper_on_duty();
}

void helper_pause(void) {
    __atomic_add_fetch(&helper_pauses, 1, __ATOMIC_SEQ_CST);
}

void helper_resume(void) {
    __atomic_sub_fetch(&helper_pauses, 1, __ATOMIC_SEQ_CST);
}

void helper_stop(void) {
    lock_take(&lock);
    /* A program that keeps changing its identity would pay for one start after another. */
    if (LOAD(thread.id) && !settings.test_eager)
        next_attempt = monotonic_ns() + RETRY_NS;
    STORE(stop_asked, 1);
    if (LOAD(thread.id))
        futex_wake(&stop_asked);
    extra_thread_join(&thread);
    STORE(helper_running, false);
    lock_release(&lock);
}

void helper_forked(void) {
    lock = (struct lock){0};
    helper_running = false;
    next_attempt = 0;
    helper_pauses = 0;
    extra_thread_forked(&thread);
}
