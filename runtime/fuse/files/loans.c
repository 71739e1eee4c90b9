#include "fuse/files/loans.h"

#include "fuse/files/mappings.h"
#include "process/descriptors.h"
#include "process/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

#define MOST_LOANS 64

struct loan {
    struct file *file;
    int fd;
    bool outranked; /* a lower number may have come free */
    bool stranded;
    const void *thread;
};

static struct loan loans[MOST_LOANS];
static unsigned loan_count;
static int spare = -1;
static unsigned holes;    /* free numbers below the spare */
static int stand_in = -1; /* hidden; every stand-in is a copy of it */
static rlim_t number_limit = RLIM_INFINITY;

static void outrank(int closed) {
    for (unsigned i = 0; i < loan_count; i++)
        loans[i].outranked |= loans[i].fd > closed;
}

static void close_stand_in_at(int fd) {
    descriptor_close_own(fd);
    outrank(fd);
}

static void release_spare(void) {
    if (spare >= 0)
        close_stand_in_at(spare);
    STORE(spare, -1);
    holes = 0;
}

/* No call can read, write or wait on this. */
static bool has_stand_in(void) {
    if (stand_in < 0)
        STORE(stand_in, descriptor_hide(SYS(openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC)));
    return stand_in >= 0;
}

void loans_close_stand_in(void) {
    if (stand_in >= 0)
        descriptor_close_own(stand_in);
    STORE(stand_in, -1);
}

/* Nothing tells of a limit that another process sets, and the spare would get around it. */
void loans_review_limit(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    number_limit = limit.rlim_cur;
}

static void begin_loan(struct file *file, int fd, bool outranked) {
    loans[loan_count] = (struct loan){file, fd, outranked, false, arch_thread_pointer()};
    STORE(loan_count, loan_count + 1);
    file->lent = true;
    file->users++;
    descriptor_set_kind(fd, KIND_LENT);
}

static void leave(struct file *file) {
    if (--file->users == 0 && UNLIKELY(file->given || !file->serial))
        cache_release(file);
}

static void end_loan(struct loan *loan) {
    struct file *file = loan->file;
    *loan = loans[loan_count - 1];
    STORE(loan_count, loan_count - 1);
    file->lent = false;
    leave(file);
}

int loans_lend(struct file *file) {
    /* Threads that never wait may have them all. */
    if (UNLIKELY(loan_count == MOST_LOANS) && !own_carrier && !__libc_single_threaded) {
        loans_recall_locked();
        return -1;
    }
    /* Two opens may not share an offset, nor may a mapping keep a later flock alive. */
    if (file->users || file->mapped || loan_count == MOST_LOANS ||
        (file->moved && SYS(lseek, file->fd, 0, SEEK_SET)))
        return -1;
    file->moved = false;
    if (UNLIKELY(holes || (spare >= 0 && (rlim_t)spare >= number_limit)))
        release_spare();
    int fd = spare;
    if (UNLIKELY(fd < 0)) {
        fd = has_stand_in() ? descriptor_own(SYS(fcntl, stand_in, F_DUPFD_CLOEXEC, 0), KIND_LENT)
                            : -1;
        if (fd < 0)
            return -1;
    }
    STORE(spare, -1);
    begin_loan(file, fd, false);
    return fd;
}

void loans_adopt(struct file *file, int fd) {
    if (loan_count == MOST_LOANS || !descriptor_make(fd) || !has_stand_in())
        return;
    int kept = cache_keep_descriptor(fd);
    if (kept < 0)
        return;
    if (SYS(dup3, stand_in, fd, O_CLOEXEC) < 0) {
        descriptor_close_own(kept);
        return;
    }
    descriptor_find(kept)->file = file;
    descriptor_set_kind(kept, KIND_KEPT);
    file->fd = kept;
    /* Another thread may have closed a lower number since the open. */
    begin_loan(file, descriptor_own(fd, KIND_LENT), true);
}

/* A stranded loan's stand-in carries the number's own flag. */
static bool closes_on_exec(const struct loan *loan) {
    return loan->stranded ? SYS(fcntl, loan->fd, F_GETFD) & FD_CLOEXEC
                          : loan->file->lookup.flags & O_CLOEXEC;
}

/* False if it is stranded. */
static bool recall(struct loan *loan) {
    bool closes = closes_on_exec(loan);
    loan->file->given = true;
    if (SYS(dup3, loan->file->fd, loan->fd, closes ? O_CLOEXEC : 0) == -EBADF) {
        SYS(fcntl, loan->fd, F_SETFD, closes ? FD_CLOEXEC : 0);
        loan->stranded = true;
        return false;
    }
    descriptor_disown(loan->fd);
    files_credit -= 2;
    end_loan(loan);
    return true;
}

void loans_recall_locked(void) {
    for (unsigned i = loan_count; i-- > 0;)
        recall(&loans[i]);
    release_spare();
}

static void recall_those_of(const void *thread) {
    if (!LOAD(loan_count))
        return;
    lock_take(&files_lock);
    for (unsigned i = loan_count; i-- > 0;)
        if (!thread || loans[i].thread == thread)
            recall(&loans[i]);
    lock_release(&files_lock);
}

void loans_recall_all(void) {
    recall_those_of(NULL);
}

void loans_recall_own(void) {
    recall_those_of(arch_thread_pointer());
}

void loans_release_spare(void) {
    if (LOAD(spare) < 0)
        return;
    lock_take(&files_lock);
    release_spare();
    lock_release(&files_lock);
}

void loans_note_closed(int fd) {
    /* The first is there before any loan begins. */
    if (LOAD(stand_in) < 0 && !LOAD(loan_count) && LOAD(spare) < 0)
        return;
    lock_take(&files_lock);
    outrank(fd);
    holes += fd < spare;
    lock_release(&files_lock);
}

long loans_make_way(const struct call *call, long (*route)(const struct call *)) {
    if (LOAD(spare) < 0)
        return route(call);
    lock_take(&files_lock);
    bool fills_hole = holes > 0 && __libc_single_threaded;
    if (fills_hole)
        holes--;
    else
        release_spare();
    lock_release(&files_lock);
    long result = route(call);
    if (fills_hole && result < 0 && LOAD(spare) >= 0)
        holes++;
    return result;
}

static void give_back(struct loan *loan) {
    int fd = loan->fd;
    bool lowest = !loan->outranked && !loan->stranded && (spare < 0 || fd < spare);
    end_loan(loan);
    if (UNLIKELY(spare > fd))
        release_spare();
    if (UNLIKELY(!lowest)) {
        close_stand_in_at(fd);
        return;
    }
    descriptor_set_kind(fd, KIND_SPARE);
    STORE(spare, fd);
}

static enum use use_of(const struct call *call, int argument) {
    bool with_path =
        (call->number == SYS_newfstatat && !names_no_path(call->arg[1], call->arg[3])) ||
        (call->number == SYS_statx && !names_no_path(call->arg[1], call->arg[2]));
    return with_path ? USE_RECALLS : loan_use(call->number, call->arg, argument);
}

static long look(struct call *call) {
    /* glibc's fstat is this longer way round. */
    if (call->number == SYS_newfstatat && call->arg[3] == AT_EMPTY_PATH)
        return SYS(fstat, call->arg[0], call->arg[2]);
    return call_now(call);
}

static bool concerns_number(const struct call *call) {
    return call->number == SYS_fcntl &&
           ((int)call->arg[1] == F_GETFD || (int)call->arg[1] == F_SETFD);
}

long loans_call(const struct call *call, int argument, long (*route)(const struct call *)) {
    enum use use = use_of(call, argument);
    lock_take(&files_lock);
    struct loan *loan = loans;
    while (loan < loans + loan_count && loan->fd != (int)call->arg[argument])
        loan++;
    bool found = loan < loans + loan_count;
    if (found && call->number == SYS_close) {
        give_back(loan);
        lock_release(&files_lock);
        return 0;
    }
    if (!found || (use == USE_RECALLS && (recall(loan) || concerns_number(call)))) {
        lock_release(&files_lock);
        return route(call);
    }

    struct file *file = loan->file;
    struct call redirected = *call;
    redirected.arg[argument] = file->fd;
    long result = 0;
    if (use == USE_LOOKS) {
        result = look(&redirected);
    } else {
        file->moved |= use == USE_MOVES;
        file->users++;
        lock_release(&files_lock);
        result = call->number == SYS_sendfile || use == USE_RECALLS ? route(&redirected)
                 : call->number == SYS_mmap ? mappings_map(file, &redirected)
                                            : call_pass(&redirected);
        /* The usual way makes room. */
        if (UNLIKELY(result == -ENOMEM) && call->number == SYS_mmap)
            result = route(&redirected);
        lock_take(&files_lock);
        leave(file);
    }
    lock_release(&files_lock);
    return result;
}
