/* Multi-calls: a list of system calls, made by the cheapest equivalent. See ferry_multicall(3). */
#ifndef FERRY_MULTICALL_H
#define FERRY_MULTICALL_H

#include <stddef.h>
#include <sys/syscall.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flags of a call. */
#define FERRY_STOP_ON_ERROR 0x1U
#define FERRY_STOP_ON_ZERO 0x2U  /* which is no failure */
#define FERRY_STOP_ON_SHORT 0x4U /* a result below args[2] is a failure, and stops the list */
#define FERRY_OFFSET_UNUSED 0x8U /* on an lseek in a regular file: only the next call needs it */
#define FERRY_FROM_RESULT(argument) (0x100U << (argument)) /* holds an earlier call's index */

/* Flags of a list. FERRY_STOP_ON_ERROR there applies to every call. */
#define FERRY_LOOP 0x10000U /* repeats it until a call stops it or fails */

struct ferry_call {
    long number; /* SYS_write and so on */
    long args[6];
    unsigned flags;

    /* These are filled in. */
    long result; /* the last, or a negative errno; -ECANCELED if the call was not made */
    long total;  /* the sum of its results that were no errors, over a loop */
};

/* Makes the calls in their order. Returns the index of the first that failed, or `count` if none
 * did. For a malformed list it makes none, and returns a negative errno. It leaves errno alone. */
long ferry_multicall(struct ferry_call *calls, size_t count, unsigned flags);

#ifdef __cplusplus
}
#endif

#endif
