/* Starts Ferry, before any other library's constructor: it is linked with -z initfirst. */
#include "control/host.h"
#include "fuse/fuse.h"
#include "gate/actions.h"
#include "gate/environment.h"
#include "gate/modules.h"
#include "gate/retire.h"
#include "gate/signals.h"
#include "gate/spare_stack.h"
#include "process/log.h"
#include "process/process.h"
#include "segments/segments.h"
#include "threads/borrowing.h"
#include "trace/trace.h"

#include <sys/auxv.h>
#include <sys/single_threaded.h>

/* If two copies of the library are preloaded, both see the first one's. */
__attribute__((visibility("default"))) bool ferry_preload_started;

/* A sanitizer that is linked in intercepts what Ferry calls, before it is ready to. */
extern void __sanitizer_print_stack_trace(void) __attribute__((weak, visibility("default")));

static void guard_against_crashes(void) {
    actions_guard();
    spare_stack_install();
}

static enum reason obstacle(void) {
    if (!__libc_single_threaded)
        return REASON_late_start;
    if (getauxval(AT_MINSIGSTKSZ) > LARGEST_SIGNAL_FRAME)
        return REASON_foreign_machine;
    process_has_filter = host_has_seccomp_filter();
    if (process_has_filter && !host_filter_allows_ferry())
        return REASON_inherited_filter;
    return host_allows_rewriting() ? REASON_none : REASON_write_execute_denied;
}

static enum reason start(char **environment) {
    if (__sanitizer_print_stack_trace)
        return REASON_sanitizer;
    if (getauxval(AT_SECURE))
        return REASON_privileged;
    bool settings_are_valid = environment_read(environment);
    enum reason reason = obstacle();
    if (reason == REASON_inherited_filter)
        return reason;
    process_start();
    if (settings.log)
        log_open(settings.log);
    if (reason)
        return reason;
    if (!settings_are_valid)
        return REASON_invalid_setting;
    if (settings.recording) {
        settings.threads = false;
        process_step_aside(REASON_profiled);
        trace_start();
    }
    fuse_start(guard_against_crashes);
    segments_start(gate_make, guard_against_crashes);
    if (settings.threads)
        borrowing_start(&(struct home_hooks){.prepare = guard_against_crashes,
                                             .signal_state = signals_parked_state,
                                             .resume = signals_resume_at_home});
    signals_start();
    counters_claim();
    reason = modules_start();
    if (reason)
        gate_retire(reason);
    STORE(ferry_preload_is_active, !reason && !settings.recording);
    return reason;
}

__attribute__((constructor)) static void start_once(int count, char **arguments,
                                                    char **environment) {
    (void)count, (void)arguments;
    if (ferry_preload_started)
        return;
    ferry_preload_started = true;
    enum reason reason = start(environment);
    if (reason) {
        process_step_aside(reason);
        trace_note_gap(NULL, reason);
        log_close();
        environment_withdraw(environment);
    }
}
