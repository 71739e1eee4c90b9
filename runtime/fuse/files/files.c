#include "fuse/files/files.h"

#include "control/host.h"
#include "fuse/files/loans.h"
#include "fuse/files/mappings.h"
#include "fuse/files/notifier.h"
#include "fuse/files/paths.h"
#include "process/descriptors.h"
#include "process/helper.h"
#include "process/log.h"
#include "process/process.h"
#include "rules/sightings.h"

#include <fcntl.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>

/* An unused entry goes after 0.8 to 0.9 s, so that its file system can be unmounted. */
#define IDLE_REVIEWS 6
#define ROOM_TO_GROW 64
#define CALLS_BETWEEN_STATS 4
#define MOST_LANES 64

/* Credit. An entry costs about this many calls over its life, and an open saves two. */
#define ENTRY_COST 10
#define FIRST_CREDIT 2048
#define CREDIT_PER_REVIEW 64
#define MOST_CREDIT (ENTRY_COST * MOST_FILES)

bool files_wanted;
static bool opens_refused;
static bool all_refused;
static bool started; /* since everything was last given back */
static struct sightings sightings;
static unsigned reviews;

static bool read_lookup(const struct call *call, struct lookup *lookup) {
    const long *arg = call->arg;
    bool at = lookup_is_at(call->number);
    int flags = lookup_flags(call->number, arg);
    if (flags < 0 || (!(flags & O_PATH) && LOAD(opens_refused)))
        return false;
    return lookup_make(lookup, (const char *)arg[at], flags) &&
           (!at || (int)arg[0] == AT_FDCWD || lookup->path[0] == '/');
}

static bool is_repeated(const struct lookup *lookup) {
    unsigned period = reviews / (SIGHTING_PERIOD_NS / HELPER_TICK_NS / HELPER_TICKS_PER_REVIEW);
    return sightings_add(&sightings, lookup->hash + lookup->flags + lookup->lane, period) >=
           (settings.test_eager ? 2 : LOOKUPS_BEFORE_ENTRY);
}

static bool start(void) {
    if (!started && host_confines_process()) {
        log_line("no files are kept, because ", "a security module watches this process");
        STORE(all_refused, true);
        return false;
    }
    if (!started)
        files_credit = FIRST_CREDIT;
    STORE(started, true);
    return true;
}

/* A second thread makes every call a little dearer, and a stat saves too little to make up for that
 * unless stats are a good part of all calls. */
static bool is_worth_a_helper(const struct lookup *lookup) {
    static THREAD_LOCAL uint64_t calls_at_last_stat;
    if (!(lookup->flags & O_PATH) || settings.test_eager || helper_on_duty())
        return true;
    uint64_t before = calls_at_last_stat;
    calls_at_last_stat = thread_counters->count[COUNTER_calls];
    return calls_at_last_stat - before <= CALLS_BETWEEN_STATS;
}

static struct file *admit(const struct lookup *lookup) {
    if (!is_repeated(lookup) || !is_worth_a_helper(lookup) || !helper_ready() || !start())
        return NULL;
    struct file *file = files_credit >= ENTRY_COST && !cache_is_crowded ? cache_add(lookup) : NULL;
    if (file) {
        files_credit -= ENTRY_COST;
        paths_watch(file);
    } else {
        COUNT(declined_files);
    }
    return file;
}

static struct file *find_or_admit(struct lookup *lookup) {
    struct file *file = cache_find(lookup);
    while (!__libc_single_threaded && file && (file->users || file->mapped) &&
           lookup->lane + 1 < MOST_LANES) {
        lookup->lane++;
        file = cache_find(lookup);
    }
    if (!file)
        return admit(lookup);
    paths_catch_up();
    return file->serial ? file : NULL;
}

static struct file_identity identity_of(const struct stat *status) {
    return (struct file_identity){status->st_dev, status->st_ino, status->st_ctim};
}

static bool is_unchanged(const struct file *file) {
    static struct stat status;
    long result = SYS(newfstatat, AT_FDCWD, file->lookup.path, &status,
                      file->lookup.flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0);
    if (result || file->missing)
        return result == -ENOENT && file->missing;
    const struct file_identity *known = &file->identity;
    return status.st_dev == known->device && status.st_ino == known->inode &&
           status.st_ctim.tv_sec == known->changed.tv_sec &&
           status.st_ctim.tv_nsec == known->changed.tv_nsec;
}

/* A change within the same tick of the file system's clock would leave the time as it is. */
static bool has_settled(const struct timespec *changed) {
    struct timespec now = {0};
    SYS(clock_gettime, CLOCK_REALTIME, &now);
    long age = SMALLER(now.tv_sec - changed->tv_sec, 10) * SECOND + now.tv_nsec - changed->tv_nsec;
    return age > (changed->tv_nsec ? 20 * MILLISECOND : 2 * SECOND);
}

static bool confirm(struct file *file) {
    uint32_t doubt = LOAD(files_doubt);
    if (LIKELY(file->trust == TRUST_WATCHES && file->checked == doubt))
        return true;
    files_credit--;
    file->checked = doubt;
    if (is_unchanged(file))
        return true;
    COUNT(files_invalidated);
    cache_drop(file);
    return false;
}

/* Returns false if the kernel must be asked. */
static bool answer(struct file *file, const struct call *call, long *result) {
    if ((!file->missing && (file->fd < 0 || file->given)) || !confirm(file))
        return false;
    if (file->missing) {
        COUNT(misses_saved);
        *result = -ENOENT;
    } else if (file->lookup.flags & O_PATH) {
        COUNT(stats_saved);
        *result = SYS(fstat, file->fd, call->arg[call->number == SYS_newfstatat ? 2 : 1]);
    } else {
        *result = loans_lend(file);
        if (*result < 0)
            return false;
        COUNT(opens_saved);
        files_credit++;
    }
    files_credit = SMALLER(files_credit + 1, MOST_CREDIT);
    file->idle_reviews = 0;
    return true;
}

static void keep_opened(struct file *file, int fd) {
    static struct stat status;
    if (SYS(fstat, fd, &status) || !S_ISREG(status.st_mode) ||
        (file->trust == TRUST_STAT && !paths_is_local(fd))) {
        file->trust = TRUST_NONE;
    } else if (file->trust == TRUST_WATCHES || has_settled(&status.st_ctim)) {
        file->identity = identity_of(&status);
        files_credit -= 2;
        loans_adopt(file, fd);
    }
}

static void keep_for_stat(struct file *file) {
    long fd = SYS(openat, AT_FDCWD, file->lookup.path, file->lookup.flags);
    if (fd < 0)
        return;
    static struct stat status;
    SYS(fstat, fd, &status);
    file->identity = identity_of(&status);
    file->fd = cache_keep_descriptor((int)fd);
    SYS(close, fd);
}

/* The entry was watched before the call, and nothing has changed since. So the result holds. */
static void learn(struct file *file, long result) {
    if (result == -ENOENT && file->trust == TRUST_WATCHES)
        file->missing = true;
    else if (result >= 0 && (file->lookup.flags & O_PATH))
        keep_for_stat(file);
    else if (result >= 0 && !opens_refused)
        keep_opened(file, (int)result);
}

static bool may_keep(void) {
    return process_accelerates() && !LOAD(helper_pauses) && !LOAD(all_refused);
}

void files_after_path_call(void) {
    if (!LOAD(files_in_cache))
        return;
    __atomic_add_fetch(&files_doubt, 1, __ATOMIC_RELEASE);
    /* If the call has removed a kept file, its space and its last event are due now. */
    if (may_keep() && lock_try(&files_lock)) {
        paths_catch_up();
        lock_release(&files_lock);
    }
}

/* While the helper has the lock, a lone thread is quicker on its own. With others it is not: its
 * real call would recall their loans. */
static bool lock_for_look_up(void) {
    if (!own_carrier && (__libc_single_threaded || !LOAD(files_in_cache)))
        return lock_try(&files_lock);
    /* The holder may be following a path into a file system that hangs. */
    if (!own_carrier)
        return lock_take_soon(&files_lock);
    lock_take(&files_lock);
    return true;
}

/* `serial` names the entry that may learn from the result, if it is not 0. */
static bool after_real_call(const struct lookup *lookup, uint32_t serial, long result) {
    if (!may_keep() || !lock_for_look_up())
        return false;
    cache_doubt_path(lookup);
    if (serial) {
        paths_catch_up();
        struct file *file = may_keep() ? cache_find(lookup) : NULL;
        if (file && file->serial == serial && file->fd < 0 && !file->users) {
            file->checked = LOAD(files_doubt);
            learn(file, result);
        }
    }
    lock_release(&files_lock);
    return true;
}

static __attribute__((noinline)) long look_up(const struct call *call, plain_look_up *plainly) {
    struct lookup lookup;
    long result = 0;
    uint32_t serial = 0;
    bool keepable = read_lookup(call, &lookup);
    bool is_ordinary = false;
    if (keepable && lock_for_look_up()) {
        struct file *file = may_keep() ? find_or_admit(&lookup) : NULL;
        bool answered = file && answer(file, call, &result);
        if (!answered && file && file->trust != TRUST_NONE && file->fd < 0 && files_credit > 0 &&
            !cache_is_crowded)
            serial = file->serial;
        is_ordinary = !answered && file && file->serial && file->trust == TRUST_WATCHES;
        lock_release(&files_lock);
        if (answered)
            return result;
    }
    if (!keepable && opens_security_label(call))
        files_refuse_all();
    result = plainly(call, is_ordinary);
    if (LOAD(files_in_cache) && !(keepable && after_real_call(&lookup, serial, result)))
        files_after_path_call();
    return result;
}

long files_look_up(const struct call *call, plain_look_up *plainly) {
    bool wanted = (LOAD(files_wanted) || settings.test_eager) && ENABLED(lookups) && may_keep();
    return wanted ? look_up(call, plainly) : plainly(call, false);
}

/* A view knows the size that the file had. If that has changed, the event is there by now. */
static bool view_is_current(const struct file *file) {
    lock_take(&files_lock);
    paths_catch_up();
    bool current = file->serial;
    lock_release(&files_lock);
    return current;
}

long files_read(int kept, char *to, size_t size, long position) {
    struct file *file = descriptor_find(kept)->file;
    const char *view = LOAD(file->view);
    if (view && (size_t)position <= file->view_bytes && size <= file->view_bytes - position &&
        guarded_copy(to, view + position, size) && view_is_current(file)) {
        COUNT(file_reads_saved);
        return (long)size;
    }
    unsigned reads_before_view = settings.test_eager ? 8 : READS_BEFORE_VIEW;
    if (file->reads < reads_before_view) {
        lock_take(&files_lock);
        file->reads++;
        if (file->reads == reads_before_view && file->serial && !file->view &&
            paths_watch_contents(file))
            mappings_make_view(file);
        lock_release(&files_lock);
    }
    return SYS(pread64, kept, to, size, position);
}

void files_changed_directory(void) {
    __atomic_add_fetch(&working_directory, 1, __ATOMIC_RELEASE);
}

/* Leaves the spare alone: the helper could close it just as the program asks for a number. */
static void give_back_all(void) {
    loans_close_stand_in();
    notifier_close();
    paths_forget_all();
    cache_trim();
    cache_least_number = 0;
    cache_is_crowded = false;
    STORE(started, false);
}

void files_clear(bool closing_rings) {
    lock_take(&files_lock);
    loans_recall_locked();
    give_back_all();
    if (closing_rings)
        notifier_close_all();
    lock_release(&files_lock);
}

void files_make_room(int number) {
    lock_take(&files_lock);
    loans_recall_locked();
    paths_forget_all();
    cache_trim();
    if (number)
        cache_least_number = number + ROOM_TO_GROW;
    lock_release(&files_lock);
}

void files_refuse_opens(bool for_lock) {
    if (LOAD(opens_refused) && (!for_lock || LOAD(cache_closes_nothing)))
        return;
    lock_take(&files_lock);
    loans_recall_locked();
    paths_forget_all();
    STORE(cache_closes_nothing, cache_closes_nothing || for_lock);
    STORE(opens_refused, true);
    lock_release(&files_lock);
}

void files_abandon(int fd) {
    lock_take(&files_lock);
    if (descriptor_kind(fd) == KIND_KEPT)
        descriptor_find(fd)->file->fd = -1;
    if (descriptor_is_hidden(fd))
        descriptor_disown(fd);
    lock_release(&files_lock);
}

void files_refuse_all(void) {
    STORE(all_refused, true);
}

bool files_review(void) {
    if (!lock_try(&files_lock))
        return true;
    reviews++;
    cache_is_crowded = false;
    if (files_in_cache)
        loans_review_limit();
    paths_catch_up();
    /* Changes nearby cost more than the look-ups save. */
    if (files_credit < -FIRST_CREDIT) {
        paths_forget_all();
        files_credit = -FIRST_CREDIT;
    }
    files_credit += CREDIT_PER_REVIEW;
    cache_drop_idle(IDLE_REVIEWS);
    /* Closing inotify takes milliseconds, so it waits until no output can be held. */
    if (!files_in_cache && !LOAD(helper_running))
        give_back_all();
    bool keeps = files_in_cache;
    lock_release(&files_lock);
    return keeps;
}

void files_before_fork(void) {
    lock_take(&files_lock);
    loans_recall_locked();
    mappings_before_fork();
}

void files_after_fork(void) {
    lock_release(&files_lock);
}

void files_forked(void) {
    notifier_forked();
    cache_closes_nothing = false;
    cache_forget_users();
    give_back_all();
    opens_refused = all_refused = files_wanted = false;
    lock_release(&files_lock);
}

void files_thread_end(void) {
    if (!LOAD(own_descriptors))
        return;
    loans_recall_own();
    lock_take(&files_lock);
    notifier_thread_end();
    lock_release(&files_lock);
}
