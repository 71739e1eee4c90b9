/* The few parts of the runtime that a sanitizer cannot see into. The linker puts these in their
 * place. */
#include "gate.h"

#include "process/extra_thread.h"
#include "process/process.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

void __asan_poison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
void *__real_pages_map(size_t size);

/* With a red zone behind it. */
void *__wrap_pages_map(size_t size) {
    char *pages = __real_pages_map(size + PAGE_BYTES);
    if (pages && __asan_poison_memory_region)
        __asan_poison_memory_region(pages + size, PAGE_BYTES);
    return pages;
}

/* The addresses are never used again: a late access faults, and no history passes to a new owner.
 */
void __wrap_pages_unmap(void *pages, size_t size) {
    SYS(mmap, pages, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
}

/* It needs no signal handler, and both sanitizers check what it writes. */
bool __wrap_guarded_copy(void *to, const void *from, size_t size) {
    int error = errno;
    bool is_whole = process_vm_readv(gettid(), &(struct iovec){to, size}, 1,
                                     &(struct iovec){(void *)from, size}, 1, 0) == (ssize_t)size;
    errno = error;
    return is_whole;
}

static void *run(void *argument) {
    struct extra_thread *thread = argument;
    is_in_ferry = true;
    counters_claim();
    thread->function(thread->argument);
    counters_release();
    STORE(thread->id, 0);
    return NULL;
}

void __wrap_extra_thread_join(struct extra_thread *thread) {
    if (thread->last_id)
        pthread_join((pthread_t)thread->memory, NULL);
    thread->last_id = 0;
}

/* A sanitizer knows only glibc's threads. Their ids are merely flags here. */
bool __wrap_extra_thread_start(struct extra_thread *thread, void (*function)(void *),
                               void *argument) {
    __wrap_extra_thread_join(thread);
    *thread = (struct extra_thread){.id = true, .function = function, .argument = argument};
    pthread_t handle = 0;
    uint64_t mask = signal_mask_swap(~FAULT_SIGNALS);
    thread->last_id = pthread_create(&handle, NULL, run, thread) == 0;
    signal_mask_swap(mask);
    thread->memory = (char *)handle;
    if (!thread->last_id)
        STORE(thread->id, 0);
    return thread->last_id;
}
