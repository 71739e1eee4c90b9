/* Checks a list and runs it. Plain calls are inlined, so that a list pays for only one return. */
#include "api/export.h"
#include "api/multicall/shortcuts.h"

#define LIST_FLAGS (FERRY_STOP_ON_ERROR | FERRY_LOOP)
#define CALL_FLAGS                                                                          \
    (FERRY_STOP_ON_ERROR | FERRY_STOP_ON_ZERO | FERRY_STOP_ON_SHORT | FERRY_OFFSET_UNUSED | \
     REFERENCES)

static ALWAYS_INLINE bool is_well_formed(const struct ferry_call *call, size_t index) {
    if (UNLIKELY(call->flags & REFERENCES))
        for (int i = 0; i < ARGUMENT_COUNT; i++)
            if ((call->flags & FERRY_FROM_RESULT(i)) && (size_t)call->args[i] >= index)
                return false;
    return !(call->flags & ~CALL_FLAGS);
}

/* Marks every call as not made. Returns whether all are well formed. */
static ALWAYS_INLINE bool prepare(struct ferry_call *calls, size_t count) {
    bool well_formed = true;
    for (size_t i = 0; i < count; i++) {
        well_formed &= is_well_formed(&calls[i], i);
        calls[i].result = -ECANCELED;
        calls[i].total = 0;
    }
    return well_formed;
}

static ALWAYS_INLINE bool lacks_argument(const struct list *list, const struct ferry_call *call) {
    if (UNLIKELY(call->flags & REFERENCES))
        for (int i = 0; i < ARGUMENT_COUNT; i++)
            if ((call->flags & FERRY_FROM_RESULT(i)) && sys_failed(list_argument(list, call, i)))
                return true;
    return false;
}

/* The kernel reads only the low half of the number. */
static ALWAYS_INLINE bool leaves_its_frame(int number) {
    return number == SYS_clone || number == SYS_clone3 || number == SYS_vfork ||
           number == SYS_rt_sigreturn;
}

static ALWAYS_INLINE long make_plainly(const struct list *list, const struct ferry_call *call) {
    if (UNLIKELY(lacks_argument(list, call)))
        return -ECANCELED;
    if (UNLIKELY(leaves_its_frame((int)call->number)))
        return -EPERM;
    return arch_syscall(call->number, list_argument(list, call, 0), list_argument(list, call, 1),
                        list_argument(list, call, 2), list_argument(list, call, 3),
                        list_argument(list, call, 4), list_argument(list, call, 5));
}

/* Returns whether it made any of the calls. */
static ALWAYS_INLINE bool take_shortcut(struct list *list) {
    const struct ferry_call *call = list->next;
    long number = call->number;
    if (call + 1 == list->end || call < list->plain_end || !same_descriptor(call, call + 1))
        return false;
    bool writes = number == call[1].number &&
                  (number == SYS_write || number == SYS_pwrite64 || number == SYS_sendto);
    if ((!writes && number != SYS_lseek) || lacks_argument(list, call))
        return false;
    int fd = (int)list_argument(list, call, 0);
    if (writes)
        shortcut_writes(list, fd);
    else
        shortcut_seeks(list, fd);
    return list->next != call;
}

static ALWAYS_INLINE void run_round(struct list *list) {
    list->next = list->plain_end = list->calls;
    while (list->next < list->end && !list->stopped)
        if (!take_shortcut(list))
            list_record(list, make_plainly(list, list->next));
}

static ALWAYS_INLINE struct list list_of(struct ferry_call *calls, size_t count, unsigned flags) {
    return (struct list){.calls = calls,
                         .end = calls + count,
                         .next = calls,
                         .failed = calls + count,
                         .common_flags = flags ? FERRY_STOP_ON_ERROR : 0};
}

static __attribute__((noinline)) long run_list(struct ferry_call *calls, size_t count,
                                               unsigned flags) {
    if (UNLIKELY(!count))
        return flags & ~FERRY_STOP_ON_ERROR ? -EINVAL : 0;
    if (UNLIKELY(!calls))
        return -EFAULT;
    if (UNLIKELY(!prepare(calls, count) || (flags & ~LIST_FLAGS)))
        return -EINVAL;

    struct list list = list_of(calls, count, flags);
    for (unsigned long rounds = 1;; rounds++) {
        run_round(&list);
        if (!(flags & FERRY_LOOP) || list.stopped)
            return list.failed - calls;
        if (rounds == COPY_AFTER_ROUNDS && count == 2)
            shortcut_copy(&list);
    }
}

EXPORTED long ferry_multicall(struct ferry_call *calls, size_t count, unsigned flags) {
    if (count != 1 || !calls || (flags & ~FERRY_STOP_ON_ERROR) ||
        (calls->flags & ~FERRY_STOP_ON_ERROR))
        return run_list(calls, count, flags);
    /* A lone call has no others to share the cost of the loop with. */
    struct list list = list_of(calls, 1, flags);
    prepare(calls, 1);
    list_record(&list, make_plainly(&list, calls));
    return list.failed - calls;
}
