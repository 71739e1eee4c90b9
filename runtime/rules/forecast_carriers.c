#include "rules/forecast_parts.h"
#include "rules/lookups.h"

#include <linux/futex.h>

static bool waits_for_work(const struct forecast_thread *thread, const struct seen_file *subject,
                           const struct observation *seen, enum detail detail) {
    if (facts_of(seen->number).effect == EFFECT_WAIT)
        return true;
    if (detail == DETAIL_wait)
        return thread->has_served;
    return is_connection(subject) &&
           call_blocks_for_input(observed_call(seen), subject->nonblocking);
}

bool forecast_borrows(struct forecast *process, struct forecast_thread *thread,
                      const struct seen_file *subject, const struct observation *seen,
                      enum detail detail) {
    thread->has_served |= is_connection(subject);
    if (!waits_for_work(thread, subject, seen, detail))
        return false;
    if (seen->now < process->carriers_until - SECOND / 2 || process->last_waiter == thread)
        return true;
    /* One thread alone has nobody to switch to. */
    process->last_waiter = thread;
    if (load_count(&process->carrier_load, carrier_threshold) &&
        load_is_heavy(&process->carrier_load, carrier_threshold, seen->now))
        process->carriers_until = seen->now + SECOND;
    return true;
}

/* A carrier runs one thread at a time, and its waits recall nothing. So no loan is in the way. */
static int files_save(const struct forecast *process, struct forecast_thread *thread,
                      const struct seen_file *subject, const struct observation *seen) {
    if (thread->repeated_lookup)
        return (seen->result != 0) - process->checks_by_call;
    if (seen->number == SYS_munmap && seen->arg[0] && thread->carried_mapping == seen->arg[0]) {
        thread->carried_mapping = 0;
        return 1;
    }
    if (!subject || !subject->is_repeated || subject->kind != FILE_KIND_file)
        return 0;
    if (seen->number != SYS_mmap || !mapping_may_be_kept(seen->arg))
        return seen->number == SYS_close;
    thread->carried_mapping = seen->result;
    return 1;
}

int forecast_carried(const struct forecast *process, struct forecast_thread *thread,
                     const struct seen_file *subject, const struct observation *seen) {
    switch (seen->number) {
    case SYS_futex:
        return !!(seen->arg[1] & FUTEX_PRIVATE_FLAG);
    case SYS_poll:
    case SYS_ppoll:
    case SYS_times:
        return 1;
    default:
        return files_save(process, thread, subject, seen);
    }
}
