/* The costs here are counts of the calls that fuse/files makes for each step. */
#include "rules/forecast_parts.h"
#include "rules/lookups.h"

#define ADOPTION_COST 4 /* fstat, the limit, a hidden copy, the stand-in */
#define RECALL_COST 2   /* dup3, and closing the kept descriptor */

/* A look-up first checks for changes, which with io_uring is a read of memory. */
static int check_cost(const struct forecast *process) {
    return process->checks_by_call;
}

/* What loans that are still out have in `lent_at`. */
static uint16_t this_term(const struct forecast *process) {
    return process->recalls % UINT16_MAX + 1;
}

static bool is_lent(const struct forecast *process, const struct seen_file *file) {
    return file && file->lent_at == this_term(process);
}

static int recall_loans(struct forecast *process) {
    int loans = process->loans;
    if (loans <= 0)
        return 0;
    process->loans = 0;
    process->recalls++;
    return -RECALL_COST * loans;
}

static int release_spare(struct forecast *process) {
    if (!process->spare)
        return 0;
    process->spare = process->holes = 0;
    return -1;
}

/* Before a call that could see any of Ferry's descriptors. */
static int make_way(struct forecast *process) {
    return recall_loans(process) + release_spare(process);
}

static int open_saves(struct forecast *process, struct forecast_thread *thread,
                      struct seen_file *file, struct seen_path *path) {
    int saved = -check_cost(process);
    if (path->lent_at && path->lent_at != this_term(process)) {
        saved -= path->has_mapping && !path->is_mapped;
        *path = (struct seen_path){0};
    }
    /* Threads get an entry each. */
    if ((path->lent_at || path->is_mapped) && !process->threaded) {
        path->is_doubted = true;
        return saved + make_way(process);
    }
    if (path->has_descriptor) {
        thread->answered = true;
        saved += (process->holes ? release_spare(process) : process->spare != 0) - path->is_doubted;
        process->spare = 0;
    } else {
        saved += make_way(process) - ADOPTION_COST;
    }
    path->has_descriptor = true;
    path->is_doubted = false;
    path->lent_at = file->lent_at = this_term(process);
    file->path = path - process->paths;
    thread->has_loan = true;
    process->loans++;
    return saved;
}

static int look_up_saves(struct forecast *process, struct forecast_thread *thread,
                         const struct observation *seen) {
    int flags = seen->path ? lookup_flags(seen->number, seen->arg) : -1;
    if (flags < 0 || (seen->result < 0 && seen->result != -ENOENT))
        return make_way(process);
    uint64_t hash = seen->path + flags;
    struct seen_path *path = &process->paths[hash % RECENT_PATHS];
    unsigned count = sightings_add(&process->sightings, hash, seen->now / SIGHTING_PERIOD_NS);
    if (count == 1)
        *path = (struct seen_path){0};
    if (count < LOOKUPS_BEFORE_ENTRY || !forecast_is_busy(process, seen->now))
        return make_way(process);
    thread->repeated_lookup = true;
    struct seen_file *file =
        seen->result < 0 || (flags & O_PATH) ? NULL : process->find(process, (int)seen->result);
    if (!file) {
        thread->answered = true;
        return (seen->result < 0) - check_cost(process);
    }
    file->is_repeated = true;
    file->has_view = count > LOOKUPS_BEFORE_ENTRY + READS_BEFORE_VIEW;
    return open_saves(process, thread, file, path);
}

static int give_back(struct forecast *process, struct seen_file *file, int fd) {
    process->paths[file->path].lent_at = file->lent_at = 0;
    process->loans--;
    bool had_spare = process->spare;
    process->spare = had_spare ? SMALLER(process->spare, fd + 1) : fd + 1;
    /* The next open must put a moved offset back. */
    return !had_spare - file->moved;
}

static int loan_saves(struct forecast *process, struct forecast_thread *thread,
                      struct seen_file *file, const struct observation *seen) {
    struct seen_path *path = &process->paths[file->path];
    enum use use = loan_use(seen->number, seen->arg, subject_argument(seen->number, false));
    if (file->kind == FILE_KIND_directory || file->kind == FILE_KIND_device) {
        /* Only now is it clear that nothing was kept. */
        file->lent_at = 0;
        *path = (struct seen_path){0};
        process->loans--;
        return ADOPTION_COST;
    }
    if (seen->number != SYS_close && use == USE_RECALLS)
        return recall_loans(process);
    thread->answered = true;
    thread->has_loan &= seen->number != SYS_close;
    if (seen->number == SYS_close)
        return give_back(process, file, (int)seen->arg[0]);
    file->moved |= use == USE_MOVES;
    if (seen->number != SYS_mmap || seen->result < 0 || !mapping_may_be_kept(seen->arg))
        return 0;
    bool reused = path->has_mapping;
    path->has_mapping = path->is_mapped = true;
    thread->mapping = seen->result;
    thread->mapped_path = file->path;
    return reused;
}

static int unmap_saves(struct forecast *process, struct forecast_thread *thread) {
    struct seen_path *path = &process->paths[thread->mapped_path];
    bool is_kept = path->has_mapping && (!path->lent_at || path->lent_at == this_term(process));
    thread->mapping = 0;
    path->is_mapped = false;
    path->has_mapping &= is_kept;
    return is_kept;
}

int forecast_file_read(struct forecast *process, int fd) {
    const struct seen_file *file = process->find(process, fd);
    return is_lent(process, file) && file->has_view ? check_cost(process) : 1;
}

int forecast_files(struct forecast *process, struct forecast_thread *thread,
                   struct seen_file *subject, const struct observation *seen) {
    struct call_facts facts = facts_of(seen->number);
    thread->answered = thread->repeated_lookup = false;
    if (is_lent(process, subject))
        return loan_saves(process, thread, subject, seen);
    if (seen->number == SYS_munmap && thread->mapping == (uint64_t)seen->arg[0] && thread->mapping)
        return unmap_saves(process, thread);
    if ((facts.traits & LOOKS_UP) && !subject)
        return look_up_saves(process, thread, seen);
    if (call_reaches_far(facts, !subject,
                         is_connection(subject) || poll_is_short(observed_call(seen))))
        return make_way(process);
    process->holes += seen->number == SYS_close && (int)seen->arg[0] < process->spare - 1;
    bool accepts = seen->number == SYS_accept || seen->number == SYS_accept4;
    if (accepts && process->holes && !process->threaded) {
        process->holes -= seen->result >= 0;
        return 0;
    }
    if (facts.traits & NEW_FD)
        return release_spare(process);
    if (facts.effect != EFFECT_WAIT || (process->threaded && !thread->has_loan))
        return 0;
    thread->has_loan = false;
    return recall_loans(process);
}
