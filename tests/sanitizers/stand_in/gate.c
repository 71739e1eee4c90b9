#include "gate.h"

#include "fuse/fuse.h"
#include "process/log.h"
#include "process/process.h"
#include "segments/segments.h"

#include <ferry/batch.h>
#include <stdlib.h>

THREAD_LOCAL bool is_in_ferry;
static bool has_started;

static void no_crash_guard(void) {}

__attribute__((constructor)) static void start(void) {
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *value = getenv(setting_variables[i]);
        if (value && settings_parse(&settings, i, value))
            abort();
    }
    /* A program without a sanitizer could not load this library. */
    unsetenv("LD_PRELOAD");
    process_start();
    if (settings.log)
        log_open(settings.log);
    fuse_start(no_crash_guard);
    segments_start(fuse_call, no_crash_guard);
    lifetime_begin();
    has_started = true;
}

long stand_in_dispatch(const struct call *call, long (*make)(const struct call *)) {
    if (!has_started || is_in_ferry)
        return call_now(call);
    is_in_ferry = true;
    lifetime_begin();
    COUNT(calls);
    long result = segments_want(call) ? segments_call(call, make) : make(call);
    is_in_ferry = false;
    return result;
}

long stand_in_call(const struct call *call) {
    return stand_in_dispatch(call, fuse_call);
}

/* libferry's own two speak to the gate by a bare instruction. */
EXPORTED void ferry_batch_start(void) {
    stand_in_call(CALL(close, SEGMENT_DESCRIPTOR, SEGMENT_START));
}

EXPORTED int ferry_batch_flush(void) {
    return (int)-stand_in_call(CALL(close, SEGMENT_DESCRIPTOR, SEGMENT_FLUSH));
}
