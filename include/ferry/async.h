/*
 * Exception-less system calls: a thread posts calls on a page of its own, and threads on other
 * cores run them. An entry belongs to the thread that took it. See ferry_async(3).
 *
 * Errors are negative errno values, and errno is left alone.
 */
#ifndef FERRY_ASYNC_H
#define FERRY_ASYNC_H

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

#ifdef __cplusplus
}
#endif

#endif
