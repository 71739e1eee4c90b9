#include "rules/forecast_parts.h"
#include "rules/lookups.h"

/* A look-up first checks for changes, which with io_uring is a read of memory. */
static int check_cost(const struct forecast *process) {
    return process->checks_by_call;
}

static bool is_kept(struct forecast *process, const struct observation *seen, unsigned *count) {
    int flags = seen->path ? lookup_flags(seen->number, seen->arg) : -1;
    if (flags < 0 || (seen->result < 0 && seen->result != -ENOENT))
        return false;
    *count = sightings_add(&process->sightings, seen->path + flags, seen->now / SIGHTING_PERIOD_NS);
    return *count >= LOOKUPS_BEFORE_ENTRY && forecast_is_busy(process, seen->now) &&
           *count > LOOKUPS_BEFORE_ENTRY;
}

/* After a call that could see Ferry's descriptors. The stand-in that held a number is closed. */
static int release_spare(struct forecast *process) {
    if (!process->has_spare)
        return 0;
    process->has_spare = false;
    return -1;
}

static int look_up_saves(struct forecast *process, struct forecast_thread *thread,
                         const struct observation *seen) {
    unsigned count = 0;
    if (!is_kept(process, seen, &count))
        return release_spare(process);
    thread->answered = true;
    if (seen->result < 0)
        return 1 - check_cost(process);
    struct seen_file *file = seen->number == SYS_open || seen->number == SYS_openat
                                 ? process->find(process, (int)seen->result)
                                 : NULL;
    if (!file)
        return -check_cost(process);
    file->kept = true;
    file->has_view = count > LOOKUPS_BEFORE_ENTRY + READS_BEFORE_VIEW;
    return -release_spare(process) - check_cost(process);
}

static int loan_saves(struct forecast *process, struct forecast_thread *thread,
                      struct seen_file *file, const struct observation *seen) {
    if (seen->number == SYS_close) {
        thread->answered = true;
        bool had_spare = process->has_spare;
        process->has_spare = true;
        /* The next open must put a moved offset back. */
        return !had_spare - file->moved;
    }
    enum use use = loan_use(seen->number, seen->arg, subject_argument(seen->number, false));
    file->kept = use != USE_RECALLS && file->kind != FILE_KIND_directory;
    file->moved |= use == USE_MOVES;
    thread->answered = file->kept;
    if (seen->number != SYS_mmap || !file->kept || !mapping_may_be_kept(seen->arg))
        return file->kept ? 0 : -1;
    thread->mapping = seen->result;
    return 1;
}

int forecast_file_read(struct forecast *process, int fd) {
    const struct seen_file *file = process->find(process, fd);
    return file && file->kept && file->has_view ? check_cost(process) : 1;
}

int forecast_files(struct forecast *process, struct forecast_thread *thread,
                   struct seen_file *subject, const struct observation *seen) {
    struct call_facts facts = facts_of(seen->number);
    thread->answered = false;
    if (subject && subject->kept)
        return loan_saves(process, thread, subject, seen);
    if (seen->number == SYS_munmap && thread->mapping == (uint64_t)seen->arg[0]) {
        thread->mapping = 0;
        return 1;
    }
    if ((facts.traits & LOOKS_UP) && !subject)
        return look_up_saves(process, thread, seen);
    bool reaches_far = facts.effect == EFFECT_UNKNOWN || (facts.traits & NEW_FD) ||
                       ((facts.traits & PATH) && !subject) ||
                       ((facts.traits & ANY_FD) && !is_connection(subject));
    return reaches_far ? release_spare(process) : 0;
}
