#include "threads/thread.h"

#include "base/lock.h"
#include "calls/timeouts.h"
#include "process/descriptors.h"

#include <linux/futex.h>

THREAD_LOCAL struct thread *own_thread;
struct thread *all_threads;
int threads_away;

static struct lock lock;
static struct thread *free_threads;

static struct thread *make_record(void) {
    struct thread *thread = pages_map(sizeof *thread);
    if (thread) {
        thread->next = all_threads;
        STORE(all_threads, thread);
    }
    return thread;
}

bool thread_make_own(void) {
    lock_take(&lock);
    struct thread *thread = free_threads;
    if (thread)
        free_threads = thread->next_free;
    else
        thread = make_record();
    lock_release(&lock);
    if (!thread)
        return false;
    thread->thread_pointer = arch_thread_pointer();
    thread->deadline = FOREVER;
    thread->kept_file = -1;
    thread->carried_ns = 0;
    STORE(thread->id, (int)SYS(gettid));
    own_thread = thread;
    return true;
}

void thread_release_own(void) {
    if (!own_thread)
        return;
    STORE(own_thread->id, 0);
    lock_take(&lock);
    own_thread->next_free = free_threads;
    free_threads = own_thread;
    lock_release(&lock);
    own_thread = NULL;
}

void thread_drop_file(struct thread *thread) {
    int fd = thread->kept_file;
    STORE(thread->kept_file, -1);
    if (descriptor_kind(fd) == KIND_HIDDEN)
        descriptor_close_own(fd);
}

/* The records stay mapped, as the other threads' stacks do. */
void threads_forked(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->kept_file >= 0 && thread->id)
            thread_drop_file(thread);
    lock = (struct lock){0};
    all_threads = free_threads = own_thread = NULL;
    threads_away = 0;
}

struct thread *thread_with_id(int id) {
    struct thread *thread = id > 0 ? LOAD(all_threads) : NULL;
    while (thread && LOAD(thread->id) != id)
        thread = thread->next;
    return thread;
}

/* Not a private futex: thousands of sleepers would crowd the process's own small hash table. */
void thread_ring_home(struct thread *thread) {
    __atomic_add_fetch(&thread->doorbell, 1, __ATOMIC_SEQ_CST);
    SYS(futex, &thread->doorbell, FUTEX_WAKE, 1);
}

void thread_mark(struct thread *thread, enum counter reason) {
    int none = 0;
    __atomic_compare_exchange_n(&thread->summons, &none, reason, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
}

/* The home does the rest. */
void thread_summon(struct thread *thread, enum counter reason) {
    thread_mark(thread, reason);
    if (LOAD(thread->state) != AT_HOME)
        thread_ring_home(thread);
}

void threads_summon_all(enum counter reason) {
    for (struct thread *thread = LOAD(all_threads); thread; thread = thread->next)
        if (!LOAD(thread->summons))
            thread_summon(thread, reason);
}

void thread_send_home(struct thread *thread, enum counter reason) {
    thread_mark(thread, reason);
    STORE(thread->state, AT_HOME);
    thread_ring_home(thread);
}
