/* What fuse does apart from the program's calls: on the helper thread, and when it must let go. */
#include "control/host.h"
#include "fuse/files/files.h"
#include "fuse/fuse.h"
#include "fuse/sockets/connections.h"
#include "fuse/sockets/faults.h"
#include "fuse/sockets/send.h"
#include "fuse/sockets/trouble.h"
#include "fuse/sockets/watch.h"
#include "process/helper.h"
#include "process/log.h"
#include "process/process.h"
#include "table/posting.h"

#include <sys/single_threaded.h>

#define HOLDS_TO_GO_ON 16 /* in one review */

void (*fuse_before_letting_go)(void);

static void prepare(void) {
    if (__libc_single_threaded)
        descriptors_reserve();
    every_socket_has_low_water_mark = host_has_low_water_mark();
    if (every_socket_has_low_water_mark)
        log_line("no output is held, because ", "net.ipv4.tcp_notsent_lowat is set");
}

static void tick(void) {
    uint64_t before = thread_counters->count[COUNTER_flushes];
    flush_all();
    COUNT_MANY(late_flushes, thread_counters->count[COUNTER_flushes] != before);
    trouble_drain_all();
}

static bool review(void) {
    static unsigned long holds_before;
    unsigned long holds = 0;
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next)
        holds += LOAD(executor->holds);
    bool busy = holds - holds_before >= (settings.test_eager ? 1 : HOLDS_TO_GO_ON);
    holds_before = holds;
    return files_review() || busy || !trouble_drain_all();
}

static bool finish(void) {
    flush_all_strictly();
    return trouble_drain_all() && !files_review();
}

void fuse_start(void (*hook)(void)) {
    static const struct helper_duties duties = {prepare, tick, review, finish};
    helper_duties = &duties;
    before_holding = hook;
}

static void disown_all(void) {
    __atomic_add_fetch(&connection_generation, 1, __ATOMIC_SEQ_CST);
}

void fuse_quiesce(enum quiesce reason) {
    watch_apply();
    helper_pause();
    if (fuse_before_letting_go && (reason == QUIESCE_IDENTITY || reason == QUIESCE_DESCRIPTORS))
        fuse_before_letting_go();
    flush_all_strictly();
    trouble_settle_all(reason != QUIESCE_END || !faults_deny_buffers(), reason != QUIESCE_IDENTITY);
    if (reason == QUIESCE_FORK || reason == QUIESCE_VFORK) {
        files_before_fork();
        if (reason == QUIESCE_VFORK)
            files_after_fork();
        return;
    }
    helper_stop();
    posting_stop();
    files_clear(reason == QUIESCE_DESCRIPTORS);
    if (reason != QUIESCE_DESCRIPTORS)
        return;
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next) {
        lock_take(&executor->lock);
        table_close_ring(&executor->table);
        lock_release(&executor->lock);
    }
}

void fuse_resume(enum quiesce reason) {
    if (reason == QUIESCE_FORK || reason == QUIESCE_VFORK)
        disown_all();
    if (reason == QUIESCE_FORK)
        files_after_fork();
    helper_resume();
}

void fuse_stop(enum reason reason) {
    static bool stopped;
    if (LOAD(stopped))
        return;
    process_step_aside(reason);
    fuse_quiesce(QUIESCE_DESCRIPTORS);
    STORE(stopped, true);
}

void fuse_forked(void) {
    disown_all();
    helper_forked();
    posting_forked();
    executors_forked();
    files_forked();
}

void fuse_thread_begins(void) {
    watch_apply();
}

void fuse_thread_end(void) {
    files_thread_end();
    if (!own_executor)
        return;
    executor_give_back(own_executor);
    own_executor = NULL;
}
