#include "api/export.h"
#include "base/sys.h"
#include "calls/segment.h"

#include <ferry/batch.h>

extern EXPORTED __attribute__((weak)) bool ferry_preload_is_active;

static long tell_gate(long request) {
    if (!&ferry_preload_is_active || !LOAD(ferry_preload_is_active))
        return 0;
    long result = arch_syscall(SYS_close, SEGMENT_DESCRIPTOR, request, 0, 0, 0, 0);
    /* The gate gives errors as positive numbers, to tell them from the kernel's own answer. */
    return result > 0 ? -result : 0;
}

EXPORTED void ferry_batch_start(void) {
    tell_gate(SEGMENT_START);
}

EXPORTED int ferry_batch_flush(void) {
    return (int)tell_gate(SEGMENT_FLUSH);
}
