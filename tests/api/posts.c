#include "api/posts.h"

#include "support/clock.h"
#include "support/sockets.h"
#include "support/tasks.h"

#include <string.h>
#include <unistd.h>

#define DEPTH 32

struct ferry_entry *fill_entry(const long *number_and_arguments) {
    struct ferry_entry *entry = NULL;
    CHECK_EQUAL(ferry_async_take(&entry), 0);
    entry->number = (int)number_and_arguments[0];
    memcpy(entry->args, number_and_arguments + 1, sizeof entry->args);
    return entry;
}

struct ferry_entry *submit_entry(struct ferry_entry *entry) {
    CHECK_EQUAL(ferry_async_submit(entry), 0);
    return entry;
}

long collect_entry(struct ferry_entry *entry) {
    CHECK_EQUAL(ferry_async_wait(entry, PATIENCE_MS), 0);
    return ferry_async_collect(entry);
}

void block_call(struct blocked_call *call) {
    MUST(pipe(call->pipe));
    call->byte = 0;
    call->entry = POST(SYS_read, call->pipe[0], (long)&call->byte, 1);
}

void release_call(struct blocked_call *call) {
    send_text(call->pipe[1], "x");
}

void collect_released_call(struct blocked_call *call) {
    CHECK_EQUAL(collect_entry(call->entry), 1);
    CHECK_EQUAL(call->byte, 'x');
}

void post_load(int calls) {
    struct ferry_entry *entries[DEPTH];
    for (int done = 0; done < calls; done += DEPTH) {
        for (int i = 0; i < DEPTH; i++)
            entries[i] = POST(SYS_getppid);
        for (int i = 0; i < DEPTH; i++)
            CHECK(ferry_async_collect(entries[i]) > 0);
    }
}

int count_syscall_threads(void) {
    return count_tasks_with("Name:\tferry-syscalls\n");
}
