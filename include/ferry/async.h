/*
 * Exception-less system calls: a thread posts calls on a page of its own, and threads on other
 * cores run them, or its own interrupts do. An entry belongs to the thread that took it. See
 * ferry_async(3).
 *
 * Errors are negative errno values, and errno is left alone.
 */
#ifndef FERRY_ASYNC_H
#define FERRY_ASYNC_H

#include <stdint.h>
#include <sys/syscall.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FERRY_PAGE_ENTRIES 256

struct ferry_entry {
    int number; /* SYS_write and so on */
    int status; /* Ferry's own, as is the result */
    long args[6];
    long result;
};

/* Gives a free entry, with its number and arguments zeroed. -EAGAIN if the page is full. */
int ferry_async_take(struct ferry_entry **entry);

/* Posts it. What its arguments point to must stay valid until it is done. -EPERM for a call that
 * only makes sense on the calling thread; the entry is then done, with that result. */
int ferry_async_submit(struct ferry_entry *entry);

/* 1 if it is done, 0 if not. */
int ferry_async_test(const struct ferry_entry *entry);

/* Wait until it, or every call that this thread has submitted, is done. They return 0, or
 * -ETIMEDOUT after `milliseconds`, unless that is negative. */
int ferry_async_wait(const struct ferry_entry *entry, int milliseconds);
int ferry_async_wait_all(int milliseconds);

/* Waits until it is done, frees it, and returns the call's result. One that was never submitted
 * gives -ECANCELED. */
long ferry_async_collect(struct ferry_entry *entry);

/* Chooses the cores of the system call threads, such as "3" or "2,4-7", in place of
 * FERRY_SYSCALL_CORES. -EINVAL for a bad list, or a core that this process cannot use. */
int ferry_async_set_cores(const char *list);

/* From now on this thread's interrupts make its posted calls and run their callbacks, every so
 * many cycles, or every 10,000 if that is 0. -EBUSY while earlier calls are out. */
int ferry_async_use_interrupts(uint64_t cycles);

/* Goes back to system call threads. -EBUSY while a call is out, or a callback is due or running. */
int ferry_async_use_threads(void);

/* Posts the entry and gives it up. When the call is done, the entry is freed and the callback runs
 * on this thread: from an interrupt, or in a wait. -ENOTSUP unless the thread uses interrupts. */
int ferry_async_submit_then(struct ferry_entry *entry, void (*callback)(long result, void *arg),
                            void *arg);

#ifdef __cplusplus
}
#endif

#endif
