#include "fuse/connections.h"
#include "fuse/faults.h"
#include "fuse/fuse.h"
#include "fuse/helper.h"
#include "fuse/send.h"
#include "fuse/trouble.h"
#include "process/process.h"

void fuse_start(void (*hook)(void)) {
    before_holding = hook;
}

static void disown_all(void) {
    __atomic_add_fetch(&connection_generation, 1, __ATOMIC_SEQ_CST);
}

void fuse_quiesce(enum quiesce reason) {
    holding_pause();
    trouble_settle_all(reason != QUIESCE_END || !faults_deny_buffers(), reason != QUIESCE_IDENTITY);
    if (reason != QUIESCE_FORK)
        helper_stop();
    if (reason != QUIESCE_DESCRIPTORS)
        return;
    for (struct executor *executor = LOAD(executors); executor; executor = executor->next) {
        lock_take(&executor->lock);
        table_close_ring(&executor->table);
        lock_release(&executor->lock);
    }
}

void fuse_resume(enum quiesce reason) {
    if (reason == QUIESCE_FORK)
        disown_all();
    holding_resume();
}

void fuse_stop(enum reason reason) {
    static bool stopped;
    if (LOAD(stopped))
        return;
    process_step_aside(reason);
    fuse_quiesce(QUIESCE_IDENTITY);
    STORE(stopped, true);
}

void fuse_forked(void) {
    disown_all();
    helper_forked();
    executors_forked();
}

void fuse_thread_end(void) {
    if (!own_executor)
        return;
    executor_flush(own_executor);
    history_interrupt(&own_executor->history);
    STORE(own_executor->taken, false);
    own_executor = NULL;
}
