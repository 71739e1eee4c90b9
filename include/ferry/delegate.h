/*
 * Delegation: threads send functions to the owner of a data structure, which stays in one cache.
 * See ferry_delegate(3).
 *
 * Errors are negative errno values, and errno is left alone.
 */
#ifndef FERRY_DELEGATE_H
#define FERRY_DELEGATE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FERRY_DELEGATE_ARGUMENT_BYTES 48

struct ferry_delegate;

/* They run one at a time, as under a lock: on the owner's thread, or on a caller's while there is
 * none or it does not answer. `arguments` may be a copy, aligned to 16 bytes. */
typedef long (*ferry_delegate_function)(void *data, const void *arguments);

/* It has no owner yet. Returns 0 or -ENOMEM. */
int ferry_delegate_create(struct ferry_delegate **delegate, void *data);

/* Makes the calling thread the owner. It serves from its interrupts, every so many cycles. With 0,
 * that is 1,000 while there are calls and 5,000 otherwise. -EBUSY if there is another owner. */
int ferry_delegate_host(struct ferry_delegate *delegate, uint64_t cycles);

/* Starts a thread that does nothing else, on that core unless it is negative. */
int ferry_delegate_dedicate(struct ferry_delegate *delegate, int core);

/* Ends the dedicated thread, or the caller's hosting. -EBUSY if another thread hosts it. */
int ferry_delegate_release(struct ferry_delegate *delegate);

/* Waits until the function has run. `result` may be NULL. Returns 0, -E2BIG, or -EDEADLK inside a
 * delegated function. */
int ferry_delegate_call(struct ferry_delegate *delegate, ferry_delegate_function function,
                        const void *arguments, size_t size, long *result);

/* Releases and frees it. No call may be under way. */
int ferry_delegate_destroy(struct ferry_delegate *delegate);

#ifdef __cplusplus
}
#endif

#endif
