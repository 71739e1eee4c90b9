/* A list that is being run, and what a result means for it. */
#pragma once

#include "base/sys.h"

#include <ferry/multicall.h>

#define ARGUMENT_COUNT 6
#define REFERENCES (FERRY_FROM_RESULT(ARGUMENT_COUNT) - FERRY_FROM_RESULT(0))

/* As SYS, but without the counter, which all threads would share here. */
#define KERNEL_PADDED(number, a0, a1, a2, a3, a4, a5, ...) \
    arch_syscall(number, (long)(a0), (long)(a1), (long)(a2), (long)(a3), (long)(a4), (long)(a5))
#define KERNEL(number, ...) KERNEL_PADDED(number, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

struct list {
    struct ferry_call *calls;
    struct ferry_call *end;
    struct ferry_call *next;      /* to be made */
    struct ferry_call *plain_end; /* the calls before this one are known to have no shortcut */
    struct ferry_call *failed;    /* the first that did, or `end` */
    unsigned common_flags;
    bool stopped;
};

/* With its reference resolved, which gives a negative errno if that call failed. */
static ALWAYS_INLINE long list_argument(const struct list *list, const struct ferry_call *call,
                                        int index) {
    long value = call->args[index];
    return UNLIKELY(call->flags & FERRY_FROM_RESULT(index)) ? list->calls[value].result : value;
}

/* Gives the next call its result, and moves on. */
static ALWAYS_INLINE void list_record(struct list *list, long result) {
    struct ferry_call *call = list->next++;
    unsigned flags = call->flags;
    bool failed = sys_failed(result);
    call->result = result;
    if (UNLIKELY(failed)) {
        list->stopped = (flags | list->common_flags) & (FERRY_STOP_ON_ERROR | FERRY_STOP_ON_SHORT);
    } else {
        call->total = (long)((unsigned long)call->total + result);
        if (LIKELY(!(flags & (FERRY_STOP_ON_ZERO | FERRY_STOP_ON_SHORT))))
            return;
        bool ended = (flags & FERRY_STOP_ON_ZERO) && !result;
        failed = !ended && (flags & FERRY_STOP_ON_SHORT) && result < list_argument(list, call, 2);
        list->stopped = ended || failed;
    }
    if (failed && call < list->failed)
        list->failed = call;
}

/* Whether two calls name their descriptor alike. */
static ALWAYS_INLINE bool same_descriptor(const struct ferry_call *a, const struct ferry_call *b) {
    return a->args[0] == b->args[0] && !((a->flags ^ b->flags) & FERRY_FROM_RESULT(0));
}

/* Whether all arguments but the descriptor are given outright. */
static inline bool has_fixed_arguments(const struct ferry_call *call) {
    return !(call->flags & REFERENCES & ~FERRY_FROM_RESULT(0));
}

/* Whether a read or write can be made before the calls ahead of it have their results. A buffer
 * within the list could hold one of those. An empty transfer has rules of its own in the kernel. */
static inline bool is_simple_transfer(const struct list *list, const struct ferry_call *call) {
    uintptr_t start = call->args[1];
    long length = call->args[2];
    return has_fixed_arguments(call) && length > 0 &&
           (start >= (uintptr_t)list->end || start + length <= (uintptr_t)list->calls);
}
