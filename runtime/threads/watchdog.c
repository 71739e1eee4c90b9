#include "threads/watchdog.h"

#include "base/text.h"
#include "process/process.h"
#include "threads/calls/cpu_time.h"
#include "threads/clock.h"
#include "threads/poller.h"
#include "threads/scheduler.h"

#include <fcntl.h>

/* The contract allows 10 ms for the two together. */
#define SUSPECT_NS (7 * MILLISECOND)
#define CONFIRM_NS MILLISECOND

#define MOST_POLLS 1024 /* in a wave */

enum finding { MOVING, COMPUTING, STUCK };

static struct watch {
    int status;    /* the carrier's /proc/ID/stat, or -1 */
    long since;    /* the switch after which it was last suspected... */
    long cpu_time; /* ...and its clock at the first such look */
    bool slept;    /* at the last look */
} watches[MOST_CARRIERS];
static unsigned watch_count;
bool watchdog_sees_standstill;

void watchdog_open(void) {
    for (watch_count = 0; watch_count < carrier_count; watch_count++) {
        char path[48];
        struct writer writer = WRITER(path);
        write_text(&writer, "/proc/self/task/");
        write_number(&writer, carriers[watch_count]->kernel_thread.id, 1);
        write_text(&writer, "/stat");
        watches[watch_count].status =
            descriptor_hide(SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC));
    }
}

void watchdog_close(void) {
    STORE(watchdog_sees_standstill, false);
    while (watch_count)
        if (watches[--watch_count].status >= 0)
            descriptor_close_own(watches[watch_count].status);
}

/* The state follows the name, which is in brackets and may hold any byte. */
static bool is_runnable(const struct watch *watch) {
    char text[40];
    long end = SYS(pread64, watch->status, text, sizeof text, 0) - 3;
    while (end > 0 && text[end] != ')')
        end--;
    return end > 0 && text[end + 2] == 'R';
}

/* One that only waits for a core is left alone: its threads would wait at home too. */
static enum finding examine(const struct carrier *carrier, struct watch *watch, long since,
                            long *next) {
    long cpu_time = clock_ask(cpu_clock_of(carrier->kernel_thread.id));
    bool is_first = watch->since != since;
    bool slept = watch->slept && !is_first;
    watch->slept = !is_runnable(watch);
    if (is_first) {
        watch->since = since;
        watch->cpu_time = cpu_time;
    }
    enum finding finding = cpu_time - watch->cpu_time > CONFIRM_NS / 2 ? COMPUTING
                           : slept && watch->slept                     ? STUCK
                                                                       : MOVING;
    *next = finding == MOVING && !is_first && !watch->slept ? SUSPECT_NS : CONFIRM_NS;
    return finding;
}

static void send_stalled_home(struct thread *thread) {
    thread_send_home(thread, COUNTER_home_for_stall);
}

static void wake_at_home(struct thread *thread) {
    if (scheduler_unblock(thread))
        send_stalled_home(thread);
}

/* The thread's home interrupts the carrier, which frees it unless it is in the kernel. True if the
 * carrier's other threads have had to go home. */
static bool relieve(struct carrier *carrier, enum finding finding) {
    struct thread *current = LOAD(carrier->current);
    if (current && !LOAD(current->summons)) {
        thread_summon(current,
                      finding == COMPUTING ? COUNTER_home_for_computing : COUNTER_home_for_stall);
        if (finding == COMPUTING)
            return false;
    }
    for (struct thread *thread; (thread = queue_take(&carrier->ready));)
        send_stalled_home(thread);
    return true;
}

/* Threads go home in waves, as seldom as their delay allows. A carrier may be stuck only in a queue
 * for a kernel lock, and threads that came straight back to that would keep it long. */
long watchdog_look(long now) {
    long soonest = SUSPECT_NS + CONFIRM_NS;
    unsigned stalled = 0;
    for (unsigned i = 0; i < watch_count; i++) {
        long since = LOAD(carriers[i]->busy_since);
        long next = since ? since + SUSPECT_NS - now : SUSPECT_NS;
        enum finding finding = next > 0 ? MOVING : examine(carriers[i], &watches[i], since, &next);
        if (finding != MOVING && LOAD(carriers[i]->busy_since) == since &&
            relieve(carriers[i], finding)) {
            stalled++;
            next = SUSPECT_NS;
        }
        soonest = SMALLER(soonest, next);
    }
    static unsigned waves;
    waves = stalled && stalled == watch_count ? waves + 1 : 0;
    STORE(watchdog_sees_standstill, waves > 1);
    if (waves) {
        for (int i = 0; i < MOST_POLLS && poller_poll(false, wake_at_home); i++)
            continue;
        scheduler_take_offered(send_stalled_home);
    }
    return now + soonest;
}
