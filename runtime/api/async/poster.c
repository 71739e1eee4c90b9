#include "api/async/poster.h"

#include "api/async/privilege.h"
#include "base/lock.h"
#include "calls/timeouts.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SPIN_CYCLES (200 * CYCLES_PER_US)
#define LOOK_CYCLES (1000 * CYCLES_PER_US)
#define END_PATIENCE_MS 2000 /* with no call finishing */

THREAD_LOCAL struct poster *own_poster;

static struct lock lock; /* for `use` and the cores */
static pthread_key_t thread_end;
static int setup_error;
static bool has_cores;

struct start {
    void (*function)(void *);
    void *argument;
    struct identity identity;
};

static void *run(void *argument) {
    struct start start = *(struct start *)argument;
    free(argument);
    own_identity = start.identity;
    pthread_setname_np(pthread_self(), "ferry-syscalls");
    start.function(start.argument);
    return NULL;
}

/* One of glibc's, so that a setuid reaches it. */
static bool start_thread(unsigned seat, void (*function)(void *), void *argument) {
    (void)seat;
    int saved_errno = errno;
    struct start *start = malloc(sizeof *start);
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (start)
        *start = (struct start){function, argument, own_identity};
    bool started = start && !pthread_attr_setsigmask_np(&attributes, &all) &&
                   !pthread_create(&thread, &attributes, run, start);
    if (!started)
        free(start);
    pthread_attr_destroy(&attributes);
    errno = saved_errno;
    return started;
}

static const struct polled_host host = {start_thread, privilege_allows};

void poster_seek_service(struct poster *poster) {
    struct page *page = &poster->page;
    /* The threads check for themselves. This only spares a call from waiting for the next request.
     */
    bool is_due = LOAD(page->refused) || arch_cycles() - poster->looked_at > LOOK_CYCLES;
    if (is_due && !poster->runs_own_calls) {
        poster->looked_at = arch_cycles();
        privilege_read(poster);
        bool has_changed = own_identity.status != poster->identity || LOAD(page->refused);
        poster->identity = own_identity.status;
        if (has_changed && !poster->runs_own_calls)
            polled_dismiss();
        __atomic_store_n(&page->refused, poster->runs_own_calls, __ATOMIC_SEQ_CST);
    }
    if (poster->runs_own_calls || !polled_wake())
        polled_serve_here(page);
}

static const struct ferry_entry *first_unfinished(const struct page *page,
                                                  const struct ferry_entry *from) {
    for (; from < page->entries + FERRY_PAGE_ENTRIES; from++)
        if (LOAD(from->status) == ENTRY_POSTED)
            return from;
    return NULL;
}

static bool is_finished(const struct ferry_entry *entry) {
    return LOAD(entry->status) != ENTRY_POSTED;
}

long poster_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static bool spin_for(const struct page *page, const struct ferry_entry *entry) {
    for (uint64_t start = arch_cycles(); !is_finished(entry); arch_relax())
        if (!polled_has_spare_core || LOAD(page->refused) || arch_cycles() - start > SPIN_CYCLES)
            return false;
    return true;
}

/* False at the deadline. It looks again each second, in case no thread could be started. */
static bool sleep_for(struct poster *poster, const struct ferry_entry *entry, long deadline) {
    struct page *page = &poster->page;
    for (;;) {
        __atomic_store_n(&page->awaited, 1, __ATOMIC_SEQ_CST);
        if (page_has_work(page) && (LOAD(page->refused) || !polled_is_awake()))
            poster_seek_service(poster);
        long left = deadline - poster_now_ns();
        if (is_finished(entry) || left <= 0)
            break;
        const struct timespec time = timespec_of(SMALLER(left, SECOND));
        SYS(futex, &page->awaited, FUTEX_WAIT_PRIVATE, 1, &time);
    }
    STORE(page->awaited, 0);
    return is_finished(entry);
}

static int wait_for(struct poster *poster, const struct ferry_entry *entry, int milliseconds) {
    const struct page *page = &poster->page;
    long deadline = milliseconds < 0 ? INT64_MAX : poster_now_ns() + milliseconds * MILLISECOND;
    if (UNLIKELY(poster->driver))
        return poster->driver->wait(poster, entry, deadline);
    bool all = !entry;
    for (entry = all ? first_unfinished(page, page->entries) : entry; entry;
         entry = all ? first_unfinished(page, entry) : NULL)
        if (!(milliseconds && spin_for(page, entry)) && !sleep_for(poster, entry, deadline))
            return -ETIMEDOUT;
    return 0;
}

int poster_wait(struct poster *poster, const struct ferry_entry *entry, int milliseconds) {
    poster_check_in(poster);
    int result = wait_for(poster, entry, milliseconds);
    poster->seen_at = arch_cycles();
    return result;
}

static unsigned count_unfinished(const struct page *page) {
    unsigned count = 0;
    for (const struct ferry_entry *entry = page->entries; (entry = first_unfinished(page, entry));
         entry++)
        count++;
    return count;
}

bool poster_has_calls_out(const struct poster *poster) {
    return first_unfinished(&poster->page, poster->page.entries);
}

/* Waits for as long as calls keep finishing, and then tells of what is lost. Another thread's page
 * can only be watched. */
static bool settle(struct poster *poster, const char *when) {
    const struct page *page = &poster->page;
    if (poster == own_poster && poster->driver)
        poster->driver->silence(poster);
    unsigned left = count_unfinished(page);
    for (int quiet_ms = 0; left && quiet_ms < END_PATIENCE_MS;) {
        if (poster == own_poster)
            poster_wait(poster, NULL, 1);
        else
            sleep_ns(MILLISECOND);
        unsigned before = left;
        left = count_unfinished(page);
        quiet_ms = left < before ? 0 : quiet_ms + 1;
    }
    if (left)
        (void)dprintf(2, "ferry: %u submitted system call%s had not finished when %s\n", left,
                      left == 1 ? "" : "s", when);
    return !left;
}

static void tell_of_failures(const struct poster *poster, const char *when) {
    unsigned count = 0;
    for (size_t i = 0; i < FERRY_PAGE_ENTRIES; i++) {
        const struct ferry_entry *entry = &poster->page.entries[i];
        count += poster->taken[i] && entry_is_done(entry) && sys_failed(entry->result);
    }
    if (count)
        (void)dprintf(2, "ferry: %u submitted system call%s had failed, uncollected, when %s\n",
                      count, count == 1 ? "" : "s", when);
}

/* With calls still out, the page stays theirs. What has not started by now never will. */
static void end_thread(void *argument) {
    struct poster *poster = argument;
    bool settled = settle(poster, "a thread ended");
    tell_of_failures(poster, "a thread ended");
    STORE(poster->page.refused, !settled);
    privilege_close(poster);
    if (poster->driver)
        poster->driver->close(poster);
    own_poster = NULL;
    STORE(poster->use, settled ? POSTER_FREE : POSTER_ABANDONED);
}

__attribute__((destructor)) static void end_process(void) {
    for (struct page *page = LOAD(polled_pages); page; page = page->next)
        if (LOAD(((struct poster *)page)->use) == POSTER_IN_USE)
            settle((struct poster *)page, "the process ended");
    if (own_poster)
        tell_of_failures(own_poster, "the process ended");
}

/* The parent runs what was out. */
static void forked(void) {
    lock = (struct lock){0};
    polled_forked();
    for (struct page *page = polled_pages; page; page = page->next) {
        struct poster *poster = (struct poster *)page;
        for (size_t i = 0; i < FERRY_PAGE_ENTRIES; i++)
            if (page->entries[i].status == ENTRY_POSTED)
                page_finish(page, &page->entries[i], -ECANCELED, false);
        privilege_close(poster);
        if (poster->driver)
            poster->driver->forked(poster);
        poster->looked_at = 0;
        if (poster == own_poster)
            page->refused = poster->runs_own_calls;
        else
            poster->use = POSTER_FREE;
    }
}

static void set_up(void) {
    setup_error = pthread_key_create(&thread_end, end_thread);
    if (!setup_error)
        setup_error = pthread_atfork(NULL, NULL, forked);
}

static int set_up_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return -setup_error;
}

static int configure(const struct cores *cores) {
    polled_configure(&host, cores);
    has_cores = true;
    return 0;
}

static int configure_by_list(const char *list) {
    struct cores cores;
    return cores_parse(&cores, list) && cores_exist(&cores) ? configure(&cores) : -EINVAL;
}

int posters_set_cores(const char *list) {
    lock_take(&lock);
    int error = configure_by_list(list);
    lock_release(&lock);
    return error;
}

static int configure_by_default(void) {
    const char *list = secure_getenv("FERRY_SYSCALL_CORES");
    return list && *list ? configure_by_list(list) : configure(&(struct cores){0});
}

static struct poster *find_or_make(void) {
    for (struct page *page = LOAD(polled_pages); page; page = page->next)
        if (LOAD(((struct poster *)page)->use) == POSTER_FREE)
            return (struct poster *)page;
    struct poster *poster = pages_map(sizeof *poster);
    if (poster) {
        poster->status = -1;
        polled_add_page(&poster->page);
    }
    return poster;
}

int poster_make_own(void) {
    int error = set_up_once();
    lock_take(&lock);
    if (!error && !has_cores)
        error = configure_by_default();
    struct poster *poster = error ? NULL : find_or_make();
    if (poster)
        STORE(poster->use, POSTER_IN_USE);
    lock_release(&lock);
    if (!poster)
        return error ? error : -ENOMEM;
    arch_fill(poster->taken, 0, sizeof poster->taken);
    poster->taken_count = 0;
    poster->filters = 0;
    privilege_read(poster);
    poster->identity = own_identity.status;
    STORE(poster->page.rested, true);
    own_poster = poster;
    pthread_setspecific(thread_end, poster);
    return 0;
}
