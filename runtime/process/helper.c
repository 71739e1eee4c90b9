#include "process/helper.h"

#include "base/call.h"
#include "base/lock.h"
#include "process/log.h"
#include "process/process.h"

#include <linux/futex.h>
#include <sched.h>
#include <time.h>

#define STACK_BYTES (32 * 1024L)

/* A tick costs about as much as three holds save, so a lighter load does better without. */
#define CHANCES_TO_START 32
#define START_WINDOW_NS (100 * MILLISECOND)
#define RETRY_NS SECOND

const struct helper_duties *helper_duties;
bool helper_running;
bool helper_refused;
int helper_pauses;

static struct lock lock; /* for starting and stopping */
static int thread_id;    /* the kernel clears it when the thread ends */
static int last_thread_id;
static int stop_asked;
static char *stack;
static unsigned chances;
static long window_start;
static long next_attempt;

static bool sleep_until_tick(void) {
    const struct timespec time = {0, HELPER_TICK_NS};
    SYS(futex, &stop_asked, FUTEX_WAIT_PRIVATE, 0, &time);
    return !LOAD(stop_asked);
}

static void run(void) {
    thread_counters = &unread_counters;
    counters_claim();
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
    counters_release();
}

/* The helper is unknown to glibc. It gets just enough of a thread block to reach this library's
 * thread-local variables, which lie at fixed offsets below the thread pointer. */
static bool start_thread(void) {
    long below = (arch_thread_pointer() - (char *)&thread_counters + 2 * PAGE_BYTES) & -PAGE_BYTES;
    if (!stack)
        stack = pages_map(STACK_BYTES + below + PAGE_BYTES);
    if (!stack)
        return false;
    char **block = (char **)(stack + STACK_BYTES + below);
    *block = (char *)block;
    STORE(stop_asked, 0);
    uint64_t mask = signal_mask_swap(~UINT64_C(0));
    long id = arch_start_thread(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                                    CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID |
                                    CLONE_CHILD_CLEARTID,
                                stack + STACK_BYTES, &thread_id, (void *)block, run);
    signal_mask_swap(mask);
    last_thread_id = (int)id;
    return id > 0;
}

static bool load_is_heavy(void) {
    if (settings.test_eager)
        return true;
    if (++chances % CHANCES_TO_START)
        return false;
    long start = window_start;
    window_start = monotonic_ns();
    return window_start - start < START_WINDOW_NS;
}

static void start(void) {
    if (next_attempt && monotonic_ns() < next_attempt)
        return;
    helper_duties->prepare();
    bool started = start_thread();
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
    if (!LOAD(helper_pauses) && !LOAD(thread_id) && load_is_heavy())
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
    if (LOAD(thread_id) && !settings.test_eager)
        next_attempt = monotonic_ns() + RETRY_NS;
    if (last_thread_id > 0) {
        STORE(stop_asked, 1);
        futex_wake(&stop_asked);
        for (int id; (id = LOAD(thread_id));)
            SYS(futex, &thread_id, FUTEX_WAIT, id, NULL);
        /* The id is cleared a little before the thread is gone. A tracer can delay that. */
        for (int i = 0; i < 1000 && !SYS(tgkill, control.pid, last_thread_id, 0); i++)
            sleep_ns(MILLISECOND / 20);
    }
    last_thread_id = 0;
    STORE(helper_running, false);
    lock_release(&lock);
}

void helper_forked(void) {
    lock = (struct lock){0};
    helper_running = false;
    next_attempt = 0;
    helper_pauses = thread_id = last_thread_id = 0;
}
