#include "trace/trace.h"

#include "process/process.h"
#include "trace/observe.h"
#include "trace/sites.h"
#include "trace/tallies.h"

#include <sys/auxv.h>
#include <sys/single_threaded.h>

/* Reading the clock twice is a good part of what recording costs. So at a busy site, calls that
 * cannot sleep are timed at random. */
#define VISITS_BEFORE_SAMPLING 4096
#define CALLS_PER_SAMPLE 16

/* Where a thread is in its graph. */
struct position {
    uint64_t node;
    int fd;
};

/* A thread's. The next thread gets it, with what it has learned of the program's code. */
struct tracer {
    struct position last;
    uint64_t dice;
    long now; /* in nanoseconds, after the last call that was timed */
    struct steps steps;
    struct tallies tallies;
    struct forecast_thread forecast;
    bool taken;
    struct tracer *next;
    /* Of the fork or vfork that is under way. */
    struct tally *cloning;
    struct position at_clone;
    uint64_t clone_start;
};

/* A call that is under way. */
struct visit {
    union node_key node;
    uint32_t visits; /* to its site */
    int fd;
    struct seen_file *subject;
    struct seen_file copy; /* the subject, where the table's entry will not do */
};

bool tracing;
static bool stopped;
static uint64_t ns_per_cycle;
static uint64_t shortest_wait;
static struct tracer *tracers; /* never freed */
static THREAD_LOCAL struct tracer *own_tracer;

void trace_start(void) {
    tracing = area_attach(settings.recording) && observe_start();
    if (!tracing) {
        trace_note_gap(NULL, REASON_no_memory);
        return;
    }
    ns_per_cycle = recording->ns_per_cycle;
    shortest_wait = recording->shortest_wait;
    sites_start();
}

void trace_stop(enum reason reason) {
    STORE(stopped, true);
    trace_note_gap(NULL, reason);
}

void trace_note_gap(const char *program, enum reason reason) {
    _Static_assert(REASON_COUNT <= 32, "each has a bit");
    /* Such a filter may kill for the open. */
    if (!settings.recording || (reason == REASON_inherited_filter && !recording) ||
        !(recording || area_attach(settings.recording)))
        return;
    unsigned module = program   ? area_module(program, 0)
                      : tracing ? program_module
                                : area_module((const char *)getauxval(AT_EXECFN), 0);
    __atomic_or_fetch(&recording->modules[module].reasons, 1U << reason, __ATOMIC_RELAXED);
}

static void begin_graph(struct tracer *tracer) {
    tallies_forget(&tracer->tallies);
    tracer->last = (struct position){0, -1};
    tracer->forecast = (struct forecast_thread){0};
}

static __attribute__((noinline)) struct tracer *take_tracer(void) {
    struct tracer *tracer = LOAD(tracers);
    while (tracer &&
           (LOAD(tracer->taken) || __atomic_exchange_n(&tracer->taken, true, __ATOMIC_ACQUIRE)))
        tracer = tracer->next;
    if (!tracer) {
        tracer = pages_map(sizeof *tracer);
        if (!tracer || !map_create(&tracer->steps.map) || !map_create(&tracer->tallies.map)) {
            if (tracer && tracer->steps.map.entries)
                pages_unmap(tracer->steps.map.entries, PAGE_BYTES);
            if (tracer)
                pages_unmap(tracer, sizeof *tracer);
            __atomic_add_fetch(&recording->lost_calls, 1, __ATOMIC_RELAXED);
            return NULL;
        }
        tracer->taken = true;
        tracer->next = LOAD(tracers);
        while (!__atomic_compare_exchange_n(&tracers, &tracer->next, tracer, true, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED))
            continue;
    }
    begin_graph(tracer);
    process_forecast.threaded = !__libc_single_threaded;
    return own_tracer = tracer;
}

static ALWAYS_INLINE void before(struct tracer *tracer, struct visit *visit,
                                 const struct call *call, const struct origin *origin) {
    visit->visits = 0;
    visit->node = sites_find(&tracer->steps, origin, call->number, &visit->visits);
    visit->fd = observe_subject(call);
    visit->subject = observe_file(visit->fd);
    if (LIKELY(visit->fd < 0 || (visit->subject && call->number != SYS_close)))
        return;
    /* Another thread may get a closed number before this one is back from the call. */
    visit->copy = visit->subject ? *visit->subject : (struct seen_file){0};
    if (visit->subject)
        *visit->subject = (struct seen_file){0};
    visit->subject = &visit->copy;
    if (!visit->copy.kind)
        visit->copy.kind = observe_kind(visit->fd, NULL);
}

static ALWAYS_INLINE bool can_sleep(long number, const struct seen_file *subject) {
    return subject ? !subject->nonblocking && may_sleep(number, subject->kind)
                   : may_sleep(number, FILE_KIND_none);
}

static ALWAYS_INLINE struct tally *after(struct tracer *tracer, const struct visit *visit,
                                         const struct call *call, long result, uint64_t cycles,
                                         bool waited) {
    const long *arg = call->arg;
    struct observation seen = {
        .number = call->number,
        .arg = {arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]},
        .result = result,
        .now = tracer->now,
    };
    struct seen_file *subject = visit->subject;
    if (UNLIKELY(subject && !subject->kind && subject != &visit->copy))
        subject->kind = observe_kind(visit->fd, &seen);
    enum file_kind kind = subject ? subject->kind : FILE_KIND_none;
    /* Now, since the forecast forgets a descriptor that is closed. */
    bool has_waited = UNLIKELY(waited) && can_sleep(call->number, subject);
    observe_memory(&seen);
    struct verdict verdict = forecast_call(&process_forecast, &tracer->forecast, subject, &seen);

    union node_key node = visit->node;
    node.word |=
        (union node_key){.part = {.number = SMALLER((unsigned long)call->number, LARGEST_NUMBER),
                                  .kind = kind,
                                  .detail = verdict.detail,
                                  .present = 1}}
            .word;
    bool is_fit = !LOAD(process_is_unfit);
    uint64_t outcome = (sys_failed(result) ? -result : 0) |
                       (subject && visit->fd == tracer->last.fd ? OUTCOME_SAME_DESCRIPTOR : 0) |
                       (verdict.borrows && is_fit ? OUTCOME_BORROWS : 0);
    if (has_waited)
        outcome |= OUTCOME_WAITED;
    struct tally *tally = tallies_find(&tracer->tallies, tracer->last.node, node.word, outcome);
    tally->cycles += cycles;
    tally->bytes += result > 0 && moves_bytes(call->number) ? result : 0;
    if (LIKELY(is_fit)) {
        tally->saved += verdict.saved;
        tally->saved_with_threads += verdict.saved_with_threads;
    }
    STORE(tally->calls, tally->calls + 1);
    tracer->last = (struct position){node.word, visit->fd};
    return tally;
}

static ALWAYS_INLINE uint64_t cycles_since(struct tracer *tracer, uint64_t start) {
    uint64_t end = arch_cycles();
    tracer->now = (long)((unsigned __int128)end * ns_per_cycle >> 32);
    /* The counters of two cores may differ a little. */
    return end > start ? end - start : 0;
}

/* How many calls this one's time stands for. */
static ALWAYS_INLINE unsigned timing_weight(struct tracer *tracer, const struct visit *visit,
                                            long number) {
    if (visit->visits < VISITS_BEFORE_SAMPLING || can_sleep(number, visit->subject))
        return 1;
    tracer->dice = hash_mix(tracer->dice, visit->visits);
    return (tracer->dice >> 32) % CALLS_PER_SAMPLE ? 0 : CALLS_PER_SAMPLE;
}

RETURNS_BY_JUMP __attribute__((flatten)) long trace_pass(const struct call *call, uintptr_t address,
                                                         uintptr_t stack, uintptr_t base) {
    struct tracer *tracer = LIKELY(own_tracer) ? own_tracer : take_tracer();
    if (UNLIKELY(!tracer))
        return call_pass(call);
    struct visit visit;
    before(tracer, &visit, call, &(struct origin){address, stack, base, 0});
    unsigned weight = timing_weight(tracer, &visit, call->number);
    uint64_t start = weight ? arch_cycles() : 0;
    long result = call_pass(call);
    if (UNLIKELY(result == CALL_RESTART || LOAD(stopped)))
        return result;
    uint64_t cycles = weight ? cycles_since(tracer, start) : 0;
    after(tracer, &visit, call, result, weight * cycles, weight == 1 && cycles >= shortest_wait);
    return result;
}

static __attribute__((noinline)) struct tally *record(struct tracer *tracer,
                                                      const struct visit *visit,
                                                      const struct call *call, long result,
                                                      uint64_t cycles) {
    return after(tracer, visit, call, result, cycles, cycles >= shortest_wait);
}

long trace_through(const struct call *call, const struct origin *origin,
                   long (*make)(const struct call *)) {
    struct tracer *tracer = own_tracer ? own_tracer : take_tracer();
    if (!tracer)
        return make(call);
    struct visit visit;
    before(tracer, &visit, call, origin);
    /* Such a call is counted beforehand, and that is taken back if it fails. */
    bool may_not_return = facts_of(call->number).traits & LEAVES;
    struct position position = tracer->last;
    uint64_t start = arch_cycles();
    struct tally *advance = may_not_return ? record(tracer, &visit, call, 0, 0) : NULL;
    if (advance && !observes_for_child) {
        tracer->cloning = advance;
        tracer->at_clone = tracer->last;
        tracer->clone_start = start;
    }
    long result = make(call);
    if ((advance && !sys_failed(result)) || LOAD(stopped))
        return result;
    uint64_t cycles = cycles_since(tracer, start);
    bool is_exec = call->number == SYS_execve || call->number == SYS_execveat;
    if (is_exec && !observes_for_child &&
        !tallies_change_state(&tracer->tallies, OWNER_ENDS_SOON, OWNER_RUNS)) {
        begin_graph(tracer);
        return result;
    }
    if (advance)
        advance->calls--;
    tracer->last = position;
    if (result != CALL_RESTART)
        record(tracer, &visit, call, result, cycles);
    return result;
}

void trace_exec_begins(void) {
    if (own_tracer)
        tallies_change_state(&own_tracer->tallies, OWNER_RUNS, OWNER_ENDS_SOON);
}

void trace_thread_ends(bool with_process) {
    if (own_tracer)
        tallies_change_state(&own_tracer->tallies, OWNER_RUNS, OWNER_ENDED);
    for (struct tracer *other = LOAD(tracers); other && with_process; other = other->next)
        tallies_change_state(&other->tallies, OWNER_RUNS, OWNER_ENDS_SOON);
    if (own_tracer && !with_process)
        STORE(own_tracer->taken, false);
}

void trace_cloned(long result, bool shares_memory) {
    struct tracer *tracer = own_tracer;
    observes_for_child = result == 0 && shares_memory;
    if (result == 0 && !shares_memory) {
        /* The others' may be half changed. */
        tracers = tracer;
        observe_forked();
    }
    if (!tracer)
        return;
    if (result != 0) {
        /* A vfork lasts until the child's exec, which is no cost of the call. */
        if (tracer->cloning && !shares_memory)
            tracer->cloning->cycles += cycles_since(tracer, tracer->clone_start);
        if (tracer->cloning && result < 0) {
            struct tally *assumed = tracer->cloning;
            assumed->calls--;
            tallies_find(&tracer->tallies, assumed->from, assumed->to, -result)->calls++;
        }
        tracer->last = tracer->at_clone;
    } else if (shares_memory) {
        tracer->last = (struct position){0, -1};
    } else {
        tracer->next = NULL;
        begin_graph(tracer);
    }
}
