#include "segments/segments.h"

#include "base/text.h"
#include "calls/calls.h"
#include "process/process.h"
#include "segments/outlets.h"
#include "segments/record.h"

#include <linux/sched.h>

#define END_PATIENCE_NS (5 * SECOND)

bool segments_are_used;

static void (*prepare_thread)(void);
static long (*make_unrecorded)(const struct call *);
static struct segment *all_segments; /* reused, but never freed */
static THREAD_LOCAL struct segment *own_segment;
static THREAD_LOCAL unsigned long depth;

static long make_forgetting(const struct call *call, long (*make)(const struct call *)) {
    outlets_forget(call);
    long result = make(call);
    outlets_forget(call);
    return result;
}

static long make_recorded(const struct call *call) {
    return make_forgetting(call, make_unrecorded);
}

void segments_start(long (*make)(const struct call *), void (*prepare)(void)) {
    make_unrecorded = make;
    segment_make = make_recorded;
    prepare_thread = prepare;
}

static struct segment *take_segment(void) {
    struct segment *segment = LOAD(all_segments);
    while (segment &&
           (LOAD(segment->in_use) || __atomic_exchange_n(&segment->in_use, true, __ATOMIC_ACQUIRE)))
        segment = segment->next;
    if (segment)
        return segment;
    segment = pages_map(sizeof *segment);
    if (!segment)
        return NULL;
    segment->in_use = true;
    segment->next = LOAD(all_segments);
    while (!__atomic_compare_exchange_n(&all_segments, &segment->next, segment, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return segment;
}

static long run_locking(struct segment *segment) {
    lock_take(&segment->lock);
    long result = segment_run(segment, FOREVER);
    lock_release(&segment->lock);
    return result;
}

static long run(struct segment *segment) {
    return LOAD(segment->count) ? run_locking(segment) : 0;
}

static long open_segment(void) {
    if (UNLIKELY(!own_segment)) {
        STORE(segments_are_used, true);
        own_segment = take_segment();
        prepare_thread();
    }
    depth++;
    return 0;
}

/* The error is positive, as libferry expects it. */
static long close_segment(void) {
    struct segment *segment = own_segment;
    long result = 0;
    if (depth == 1 && segment) {
        lock_take(&segment->lock);
        result = segment_run(segment, FOREVER);
        if (!result) {
            result = segment_error(segment);
            segment_discard(segment);
        }
        lock_release(&segment->lock);
    }
    depth -= depth && result != CALL_RESTART;
    return result;
}

/* No flush may return it. */
static void tell_of_error(struct segment *segment, int error) {
    char line[96];
    struct writer writer = WRITER(line);
    if (!error || __atomic_exchange_n(&segment->error_is_told, true, __ATOMIC_RELAXED))
        return;
    write_text(&writer, "ferry: a call in a segment that was not flushed has failed, with errno ");
    write_number(&writer, error, 1);
    write_text(&writer, "\n");
    SYS(write, 2, line, writer.at - line);
}

/* Its own thread may be waiting for a reader, with the lock. The error stays, in case the process
 * goes on after all. */
static long finish(struct segment *segment, long deadline) {
    while (!lock_try(&segment->lock)) {
        if (monotonic_ns() > deadline) {
            tell_of_error(segment, ETIMEDOUT);
            return 0;
        }
        sleep_ns(MILLISECOND);
    }
    long result = segment_run(segment, deadline);
    if (!result)
        tell_of_error(segment, segment_error(segment));
    lock_release(&segment->lock);
    return result;
}

static long finish_all(void) {
    long deadline = monotonic_ns() + END_PATIENCE_NS;
    for (struct segment *segment = LOAD(all_segments); segment; segment = segment->next)
        if (finish(segment, deadline))
            return CALL_RESTART;
    return 0;
}

/* It takes every lock, so that nothing is being recorded behind it. */
static long run_all(void) {
    for (struct segment *segment = LOAD(all_segments); segment; segment = segment->next)
        if (run_locking(segment))
            return CALL_RESTART;
    return 0;
}

void segments_end(bool with_process) {
    for (bool again = LOAD(segments_are_used); again;) {
        void *signal = parking_hide();
        again = with_process ? finish_all() : run_all();
        parking_show(signal);
    }
}

static long end_thread(void) {
    struct segment *segment = own_segment;
    if (!segment)
        return 0;
    if (finish(segment, FOREVER))
        return CALL_RESTART;
    lock_take(&segment->lock);
    segment_discard(segment);
    lock_release(&segment->lock);
    STORE(segment->in_use, false);
    own_segment = NULL;
    return 0;
}

void segments_forked(void) {
    for (struct segment *segment = all_segments; segment; segment = segment->next) {
        segment->lock = (struct lock){0};
        segment->in_use = segment == own_segment;
        segment_discard(segment);
    }
}

/* What another thread has recorded must not reach the next file with that number. Looking without
 * the lock is enough for what this thread can know of. */
static long run_others_before_close(const struct call *call) {
    int fd = (int)call->arg[call->number == SYS_close ? 0 : 1];
    for (struct segment *segment = LOAD(all_segments); segment; segment = segment->next)
        if (segment != own_segment &&
            (call->number == SYS_close_range || segment_names(segment, fd)) && run(segment))
            return CALL_RESTART;
    return 0;
}

static bool is_recordable(const struct call *call) {
    switch (call->number) {
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendfile:
    case SYS_shutdown:
    case SYS_close:
        return true;
    default:
        return false;
    }
}

/* Masks and actions count, since programs change them around a write to be spared a SIGPIPE. */
static bool is_independent(const struct segment *segment, const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    if (facts.effect != EFFECT_NONE || (facts.traits & PATH) || call->number == SYS_rt_sigaction ||
        call->number == SYS_rt_sigprocmask || call->number == SYS_rt_sigpending)
        return false;
    for (unsigned named = facts.traits & FD_ARGUMENTS; named; named &= named - 1) {
        int fd = (int)call->arg[__builtin_ctz(named)];
        if (fd >= 0 && (segment->has_file_output || segment_names(segment, fd)))
            return false;
    }
    return true;
}

static long run_own(const struct call *call) {
    return own_segment && LOAD(own_segment->count) && !is_independent(own_segment, call)
               ? run(own_segment)
               : 0;
}

static bool call_makes_thread(const struct call *call) {
    long flags = call->number == SYS_clone ? call->arg[0] : 0;
    if (call->number == SYS_clone3)
        FETCH(flags, call->arg[0]);
    return flags & CLONE_THREAD;
}

static long before_unrecorded(const struct call *call) {
    switch (call->number) {
    case SYS_exit:
        return end_thread();
    case SYS_exit_group:
        return finish_all();
    case SYS_execve:
    case SYS_execveat:
        return run_all() ? CALL_RESTART : finish_all();
    /* A child must not inherit what another thread believes to be closed. */
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
        return call_makes_thread(call) ? run_own(call) : run_all();
    default:
        return run_own(call);
    }
}

long segments_call(const struct call *call, long (*make)(const struct call *)) {
    long number = call->number;
    if (number == SYS_close && (int)call->arg[0] == SEGMENT_DESCRIPTOR &&
        (call->arg[1] == SEGMENT_START || call->arg[1] == SEGMENT_FLUSH)) {
        COUNT_MANY(calls, -1);
        return call->arg[1] == SEGMENT_START ? open_segment() : close_segment();
    }
    if ((number == SYS_close || number == SYS_dup2 || number == SYS_dup3 ||
         number == SYS_close_range) &&
        run_others_before_close(call))
        return CALL_RESTART;
    struct segment *segment = own_segment;
    if (depth && segment && is_recordable(call)) {
        lock_take(&segment->lock);
        long result = process_accelerates() ? record_call(segment, call) : NOT_RECORDED;
        lock_release(&segment->lock);
        COUNT_MANY(calls_recorded, result >= 0);
        if (LIKELY(result != NOT_RECORDED))
            return result;
    }
    if (before_unrecorded(call))
        return CALL_RESTART;
    outlets_note_unrecorded(call);
    return make_forgetting(call, make);
}
