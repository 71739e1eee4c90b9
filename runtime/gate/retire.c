#include "gate/retire.h"

#include "fuse/fuse.h"
#include "gate/actions.h"
#include "gate/environment.h"
#include "gate/masks.h"
#include "gate/spare_stack.h"
#include "gate/threads.h"
#include "patch.h"
#include "process/log.h"
#include "segments/segments.h"
#include "threads/carrier.h"
#include "trace/trace.h"

#include <unistd.h>

#define RING_TEARDOWN_NS (200 * MILLISECOND)

bool gate_retired;
bool ferry_preload_is_active;
struct lock retire_lock;

/* Waits here for the interruption that a closed ring sends, where the program cannot see it. */
static void absorb_stray_interrupt(void) {
    long poller = SYS(epoll_create1, 0);
    long event[2];
    SYS(epoll_wait, poller, event, 1, RING_TEARDOWN_NS / MILLISECOND);
    SYS(close, poller);
}

void gate_retire(enum reason reason) {
    carrier_go_home(COUNTER_home_for_call);
    lock_take(&retire_lock);
    if (!gate_retired) {

        STORE(ferry_preload_is_active, false);
        trace_stop(reason);
        fuse_stop(reason);
        segments_end(false);
        log_close();
        if (LOAD(stray_interrupts))
            absorb_stray_interrupt();
        STORE(stray_interrupts, false);
        environment_withdraw(environ);
        patch_undo();
        /* Lets a thread that has just hit a trap reach the receiver. */
        if (threads_running() > 1)
            sleep_ns(MILLISECOND);
        actions_retire();
        masks_hand_over();
        spare_stack_remove();
        STORE(gate_retired, true);
    }
    lock_release(&retire_lock);
}
