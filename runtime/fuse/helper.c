#include "fuse/helper.h"

#include "control/host.h"
#include "fuse/executor.h"
#include "fuse/trouble.h"
#include "process/log.h"
#include "process/process.h"

#include <linux/futex.h>
#include <sched.h>
#include <time.h>

#define TICK_NS (8 * MILLISECOND) /* the contract allows 10 */
#define STACK_BYTES (32 * 1024L)

/* A tick costs about as much as three holds save, so a lighter load does better without. */
#define CHANCES_TO_START 32
#define START_WINDOW_NS (100 * MILLISECOND)
#define HOLDS_TO_GO_ON 16
#define TICKS_PER_REVIEW 16
#define RETRY_NS SECOND

bool helper_running;
int holding_pauses;

static struct lock lock; /* for starting and stopping */
static int thread_id;    /* the kernel clears it when the thread ends */
static int last_thread_id;
static int stop_asked;
static char *stack;
static unsigned chances;
static long window_start;
static long next_attempt;

static void flush_every_executor(void) {
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next)
        executor_flush(executor);
}

static unsigned long tick(void) {
    unsigned long holds = 0;
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next) {
        holds += LOAD(executor->holds);
        if (!LOAD(executor->count))
            continue;
        lock_take(&executor->lock);
        COUNT_MANY(late_flushes, executor->count > 0);
        executor_flush_locked(executor);
        lock_release(&executor->lock);
    }
    return holds;
}

static bool sleep_until_tick(void) {
    const struct timespec time = {0, TICK_NS};
    SYS(futex, &stop_asked, FUTEX_WAIT_PRIVATE, 0, &time);
    return !LOAD(stop_asked);
}

static void run(void) {
    thread_counters = &unread_counters;
    counters_claim();
    unsigned long reviewed = tick();
    for (unsigned ticks = 1; sleep_until_tick(); ticks++) {
        unsigned long holds = tick();
        bool drained = trouble_drain_all();
        if (ticks % TICKS_PER_REVIEW)
            continue;
        bool busy = holds - reviewed >= (settings.test_eager ? 1 : HOLDS_TO_GO_ON);
        reviewed = holds;
        /* The starter may not have set helper_running yet. */
        if (busy || !drained || !LOAD(helper_running))
            continue;
        __atomic_store_n(&helper_running, false, __ATOMIC_SEQ_CST);
        flush_every_executor();
        if (trouble_drain_all())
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
    const char *obstacle = NULL;
    if (host_has_low_water_mark())
        obstacle = "net.ipv4.tcp_notsent_lowat is set";
    else if (!start_thread())
        obstacle = "the helper thread could not start";
    STORE(helper_running, !obstacle);
    next_attempt = obstacle ? monotonic_ns() + RETRY_NS : 0;
    log_line(obstacle ? "nothing is held, because " : "holding starts", obstacle ? obstacle : "");
}

bool helper_start_if_busy(void) {
    if (LOAD(holding_pauses) || !lock_try(&lock))
        return false;
    if (!LOAD(holding_pauses) && !LOAD(thread_id) && load_is_heavy())
        start();
    lock_release(&lock);
    return helper_allows_holding();
}

void holding_pause(void) {
    __atomic_add_fetch(&holding_pauses, 1, __ATOMIC_SEQ_CST);
    flush_every_executor();
}

void holding_resume(void) {
    __atomic_sub_fetch(&holding_pauses, 1, __ATOMIC_SEQ_CST);
}

void helper_stop(void) {
    lock_take(&lock);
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
    holding_pauses = thread_id = last_thread_id = 0;
}
