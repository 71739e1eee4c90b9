#include "process/extra_thread.h"

#include "base/call.h"
#include "process/process.h"

#include <linux/futex.h>
#include <sched.h>

#define STACK_BYTES (32 * 1024L)
#define OWN_WORD 256 /* of the thread block, past what debuggers read */

static void run(void) {
    const struct extra_thread *thread = ((void **)arch_thread_pointer())[OWN_WORD];
    thread_counters = &unread_counters;
    counters_claim();
    thread->function(thread->argument);
    counters_release();
}

/* It gets just enough of a thread block to reach this library's thread-local variables, which lie
 * at fixed offsets below the thread pointer, within a page of each other. */
bool extra_thread_start(struct extra_thread *thread, void (*function)(void *), void *argument) {
    long below = (arch_thread_pointer() - (char *)&thread_counters + 2 * PAGE_BYTES) & -PAGE_BYTES;
    size_t size = STACK_BYTES + below + PAGE_BYTES;
    if (thread->memory)
        pages_unmap(thread->memory, size);
    *thread = (struct extra_thread){0, 0, pages_map(size), function, argument};
    if (!thread->memory)
        return false;
    void **block = (void **)(thread->memory + STACK_BYTES + below);
    block[0] = (void *)block;
    block[OWN_WORD] = thread;
    uint64_t mask = signal_mask_swap(~UINT64_C(0));
    long id = arch_start_thread(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                                    CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID |
                                    CLONE_CHILD_CLEARTID,
                                thread->memory + STACK_BYTES, &thread->id, (void *)block, run);
    signal_mask_swap(mask);
    thread->last_id = (int)id;
    return id > 0;
}

void extra_thread_join(struct extra_thread *thread) {
    if (thread->last_id <= 0)
        return;
    for (int id; (id = LOAD(thread->id));)
        SYS(futex, &thread->id, FUTEX_WAIT, id, NULL);
    /* The id is cleared a little before the thread is gone. A tracer can delay that. */
    for (int i = 0; i < 1000 && !SYS(tgkill, control.pid, thread->last_id, 0); i++)
        sleep_ns(MILLISECOND / 20);
    thread->last_id = 0;
}
