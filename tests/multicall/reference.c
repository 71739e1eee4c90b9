#include "reference.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

static long make(const struct ferry_call *calls, const struct ferry_call *call, long *args) {
    for (int i = 0; i < 6; i++) {
        args[i] = call->args[i];
        if (call->flags & FERRY_FROM_RESULT(i)) {
            args[i] = calls[args[i]].result;
            if (args[i] < 0)
                return -ECANCELED;
        }
    }
    long result = syscall(call->number, args[0], args[1], args[2], args[3], args[4], args[5]);
    return result < 0 ? -errno : result;
}

long reference_multicall(struct ferry_call *calls, size_t count, unsigned flags) {
    for (size_t i = 0; i < count; i++) {
        calls[i].result = -ECANCELED;
        calls[i].total = 0;
    }
    size_t first_failed = count;
    bool stop = false;
    do {
        for (size_t i = 0; i < count && !stop; i++) {
            struct ferry_call *call = &calls[i];
            long args[6] = {0};
            long result = call->result = make(calls, call, args);
            call->total += result < 0 ? 0 : result;
            bool ended = (call->flags & FERRY_STOP_ON_ZERO) && result == 0;
            bool is_short = (call->flags & FERRY_STOP_ON_SHORT) && (result < 0 || result < args[2]);
            bool failed = !ended && (result < 0 || is_short);
            if (failed && first_failed == count)
                first_failed = i;
            stop = ended || is_short ||
                   (failed && ((flags | call->flags) & (FERRY_STOP_ON_ERROR | FERRY_LOOP)));
        }
    } while ((flags & FERRY_LOOP) && !stop);
    return (long)first_failed;
}
