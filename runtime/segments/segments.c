#include "segments/segments.h"

#include "base/text.h"
#include "calls/calls.h"
#include "process/process.h"
#include "segments/outlets.h"
#include "segments/record.h"

#define LOCK_PATIENCE_MS 5000

bool segments_are_used;

static void (*prepare_thread)(void);
static long (*make_unrecorded)(const struct call *);
static struct segment *all_segments; /* reused, but never freed */
static THREAD_LOCAL struct segment *own_segment;
static THREAD_LOCAL unsigned long depth;

static long make_forgetting(const struct call *call) {
    long result = make_unrecorded(call);
    outlets_forget(call);
    return result;
}

void segments_start(long (*make)(const struct call *), void (*prepare)(void)) {
    make_unrecorded = make;
    segment_make = make_forgetting;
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

static long run(struct segment *segment) {
    if (!segment || !LOAD(segment->count))
        return 0;
    lock_take(&segment->lock);
    long result = segment_run(segment, false);
    lock_release(&segment->lock);
    return result;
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
        result = segment_run(segment, false);
        if (!result)
            result = segment_take_error(segment);
        lock_release(&segment->lock);
    }
    depth -= depth && result != CALL_RESTART;
    return result;
}

/* No flush will return it. */
static void tell_of_error(int error) {
    char line[96];
    struct writer writer = WRITER(line);
    write_text(&writer,
               "ferry: a call in a segment that was never flushed has failed, with errno ");
    write_number(&writer, error, 1);
    write_text(&writer, "\n");
    SYS(write, 2, line, writer.at - line);
}

/* Its own thread may be waiting for a reader, with the lock. */
static long finish(struct segment *segment) {
    int tries = 0;
    while (tries < LOCK_PATIENCE_MS && !lock_try(&segment->lock)) {
        sleep_ns(MILLISECOND);
        tries++;
    }
    long result = ETIMEDOUT;
    if (tries < LOCK_PATIENCE_MS) {
        result = segment_run(segment, true);
        if (!result)
            result = segment_take_error(segment);
        lock_release(&segment->lock);
    }
    if (result > 0)
        tell_of_error((int)result);
    return SMALLER(result, 0);
}

static long finish_all(const struct call *unused) {
    (void)unused;
    for (struct segment *segment = LOAD(all_segments); segment; segment = segment->next)
        if (finish(segment))
            return CALL_RESTART;
    return 0;
}

void segments_end(void) {
    if (LOAD(segments_are_used))
        while (call_despite_signal(finish_all, NULL))
            continue;
}

static long end_thread(void) {
    long result = own_segment ? finish(own_segment) : 0;
    if (own_segment && !result) {
        STORE(own_segment->in_use, false);
        own_segment = NULL;
    }
    return result;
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

static long before_unrecorded(const struct call *call) {
    switch (call->number) {
    case SYS_exit:
        return end_thread();
    case SYS_exit_group:
        return finish_all(call);
    case SYS_execve:
    case SYS_execveat:
        for (struct segment *segment = LOAD(all_segments); segment; segment = segment->next)
            if (run(segment))
                return CALL_RESTART;
        return finish_all(call);
    default:
        return own_segment && LOAD(own_segment->count) && !is_independent(own_segment, call)
                   ? run(own_segment)
                   : 0;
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
    if (depth && segment && is_recordable(call) && process_accelerates()) {
        lock_take(&segment->lock);
        long result = record_call(segment, call);
        lock_release(&segment->lock);
        COUNT_MANY(calls_recorded, result >= 0);
        if (LIKELY(result != NOT_RECORDED))
            return result;
    }
    if (before_unrecorded(call))
        return CALL_RESTART;
    if (facts_of(number).effect == EFFECT_SEND)
        outlet_note_unrecorded((int)call->arg[0]);
    outlets_forget(call);
    long result = make(call);
    outlets_forget(call);
    return result;
}
