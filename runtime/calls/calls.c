#include "calls/calls.h"

#include "calls/list.h"

#include <linux/io_uring.h>
#include <sys/syscall.h>

const struct call_facts call_facts[CALL_LIMIT] = {
#define X(name, effect, traits) [SYS_##name] = {EFFECT_##effect, traits},
    FERRY_CALLS(X)
#undef X
};
