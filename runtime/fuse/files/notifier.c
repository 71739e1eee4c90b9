#include "fuse/files/notifier.h"

#include "control/host.h"
#include "process/descriptors.h"
#include "process/process.h"
#include "table/bell.h"

#include <fcntl.h>

#define MOST_WATCHING_PROCESSES 32

/* A carrier makes the look-ups of many threads, so it takes over a bell that nobody resets. */
#define COLLECTS_TO_TAKE_BELL 1024

static long most_watches = -1;
static int poller = -1; /* an epoll set of the next two */
static int inotify = -1;
static int mounts = -1;
static struct bell bell; /* on the poller */
static bool bell_refused;
static const void *bell_owner; /* stays when its thread has ended */
static unsigned collects_by_others;

/* Closing a ring interrupts the threads that have used it. Only a carrier does not mind. */
static bool owner_is_carrier;
static struct bell disused_bell;

/* Only the kernel thread that has opened the bell can reset it. */
static const void *kernel_thread(void) {
    return own_carrier ? (const void *)own_carrier : &own_carrier;
}

static void open_bell(void) {
    if (bell_refused || settings.engine == ENGINE_DIRECT || process_has_filter)
        return;
    if (owner_is_carrier)
        bell_close(&bell);
    else
        disused_bell = bell;
    owner_is_carrier = own_carrier;
    bell_refused = !bell_open(&bell, poller);
    bell_owner = kernel_thread();
}

static bool owns_bell(void) {
    return bell.ring && bell_owner == kernel_thread();
}

static void close_hidden(int *fd) {
    if (*fd >= 0)
        descriptor_close_own(*fd);
    *fd = -1;
}

static bool add_source(int fd, uint32_t events) {
    struct epoll_event event = {.events = events, .data.fd = fd};
    return fd >= 0 && !SYS(epoll_ctl, poller, EPOLL_CTL_ADD, fd, &event);
}

/* Instances and watches are counted per user. A server's workers take at most a quarter of the one
 * and half of the other. */
static long share_of_watches(void) {
    long instances = host_number("/proc/sys/fs/inotify/max_user_instances", 0);
    if ((long)process_rank >= SMALLER(instances / 4, MOST_WATCHING_PROCESSES))
        return 0;
    return host_number("/proc/sys/fs/inotify/max_user_watches", 0) / 2 / MOST_WATCHING_PROCESSES;
}

bool notifier_open(unsigned watches_in_use) {
    if (most_watches < 0)
        most_watches = share_of_watches();
    if (watches_in_use >= most_watches)
        return false;
    if (inotify >= 0)
        return true;
    if (poller < 0)
        poller = descriptor_hide(SYS(epoll_create1, EPOLL_CLOEXEC));
    if (poller < 0)
        return false;
    /* The mount table is always readable, and each change is an edge. Asking for its POLLPRI would
     * be no good: any poll uses that up, the ring's too. */
    mounts =
        descriptor_hide(SYS(openat, AT_FDCWD, "/proc/thread-self/mountinfo", O_RDONLY | O_CLOEXEC));
    if (add_source(mounts, EPOLLIN | EPOLLET))
        inotify = descriptor_hide(SYS(inotify_init1, IN_NONBLOCK | IN_CLOEXEC));
    if (!add_source(inotify, EPOLLIN)) {
        notifier_close();
        return false;
    }
    struct epoll_event first_edge;
    SYS(epoll_wait, poller, &first_edge, 1, 0);
    if (!bell_owner)
        open_bell();
    return true;
}

void notifier_close(void) {
    /* A vforked child may have copies, which would keep the registrations alive. */
    if (mounts >= 0)
        SYS(epoll_ctl, poller, EPOLL_CTL_DEL, mounts, NULL);
    if (inotify >= 0)
        SYS(epoll_ctl, poller, EPOLL_CTL_DEL, inotify, NULL);
    close_hidden(&mounts);
    close_hidden(&inotify);
}

void notifier_close_all(void) {
    bell_refused |= bell.ring != NULL;
    notifier_close();
    bell_close(&bell);
    bell_close(&disused_bell);
    close_hidden(&poller);
}

void notifier_forked(void) {
    close_hidden(&mounts);
    close_hidden(&inotify);
    notifier_close_all();
    bell_refused = owner_is_carrier = false;
    bell_owner = NULL;
    most_watches = -1;
}

void notifier_thread_end(void) {
    if (owns_bell())
        bell_close(&bell);
}

int notifier_watch(const char *path, uint32_t events) {
    return (int)SYS(inotify_add_watch, inotify, path, events | IN_MASK_ADD);
}

void notifier_unwatch(int watch) {
    if (inotify >= 0)
        SYS(inotify_rm_watch, inotify, watch);
}

bool notifier_is_quiet(void) {
    return inotify < 0 || bell_is_silent(&bell);
}

static void read_events(void (*take)(const struct inotify_event *)) {
    static char events[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
    for (long length; (length = SYS(read, inotify, events, sizeof events)) > 0;) {
        for (long at = 0; at < length;) {
            const struct inotify_event *event = (const void *)(events + at);
            take(event);
            at += (long)sizeof *event + event->len;
        }
    }
}

void notifier_collect(void (*take)(const struct inotify_event *)) {
    if (inotify < 0)
        return;
    /* First, so that an event from now on rings it again. */
    collects_by_others = owns_bell() ? 0 : collects_by_others + 1;
    if (owns_bell())
        bell_reset(&bell);
    else if (own_carrier && collects_by_others >= COLLECTS_TO_TAKE_BELL)
        open_bell();
    struct epoll_event ready[2] = {0};
    long count = SYS(epoll_wait, poller, ready, LENGTH(ready), 0);
    if (count < 0)
        take(NULL);
    for (long i = 0; i < count; i++) {
        if (ready[i].data.fd == mounts)
            take(NULL);
        else
            read_events(take);
    }
}
