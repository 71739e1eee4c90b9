#include "threads/poller.h"

#include <sys/eventfd.h>

#define MOST_EVENTS 128
#define INPUT (EPOLLIN | EPOLLPRI | EPOLLRDHUP)
#define OUTPUT (POLLOUT | POLLWRNORM | POLLWRBAND)
#define FAILED (EPOLLERR | EPOLLHUP)
#define BELL (-1)

/* After this much news for nobody, its thread has probably gone home. */
#define MOST_UNWANTED 8

uint64_t poller_round;
static int set = -1;
static int bell = -1;
static uint32_t serial; /* of the set */
static bool ringing;
static int visitors; /* threads at home that are using the two descriptors */

static void outwait_visitors(void) {
    while (__atomic_load_n(&visitors, __ATOMIC_SEQ_CST))
        sleep_ns(MILLISECOND / 20);
}

bool poller_open(void) {
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = BELL};
    STORE(serial, serial + 1);
    STORE(set, descriptor_hide(SYS(epoll_create1, EPOLL_CLOEXEC)));
    __atomic_store_n(&bell, descriptor_hide(SYS(eventfd2, 0, EFD_CLOEXEC | EFD_NONBLOCK)),
                     __ATOMIC_SEQ_CST);
    /* One that comes too late for the last carriers must not seem to have rung for these. */
    outwait_visitors();
    __atomic_store_n(&ringing, false, __ATOMIC_SEQ_CST);
    if (!SYS(epoll_ctl, set, EPOLL_CTL_ADD, bell, &event))
        return true;
    poller_close();
    return false;
}

static void close_unvisited(int *place) {
    int fd = __atomic_exchange_n(place, -1, __ATOMIC_SEQ_CST);
    outwait_visitors();
    if (fd >= 0)
        descriptor_close_own(fd);
}

void poller_close(void) {
    close_unvisited(&bell);
    close_unvisited(&set);
}

void poller_forked(void) {
    visitors = 0;
    poller_close();
    for (unsigned fd = 0; serial && fd < descriptor_limit; fd++) {
        struct descriptor *entry = descriptor_find((int)fd);
        struct readiness *readiness = entry ? &entry->readiness : NULL;
        if (readiness && (readiness->reader || readiness->writer || readiness->lock.state))
            *readiness = (struct readiness){.closes = readiness->closes};
    }
}

/* Each write is an edge, so the count need never be read. */
void poller_ring(void) {
    const uint64_t one = 1;
    if (LOAD(ringing))
        return;
    __atomic_add_fetch(&visitors, 1, __ATOMIC_SEQ_CST);
    if (!__atomic_exchange_n(&ringing, true, __ATOMIC_SEQ_CST))
        SYS(write, LOAD(bell), &one, sizeof one);
    __atomic_sub_fetch(&visitors, 1, __ATOMIC_RELEASE);
}

void poller_remove(struct readiness *readiness, int fd) {
    if (readiness->set == LOAD(serial) && readiness->interest) {
        __atomic_add_fetch(&visitors, 1, __ATOMIC_SEQ_CST);
        SYS(epoll_ctl, LOAD(set), EPOLL_CTL_DEL, fd, NULL);
        __atomic_sub_fetch(&visitors, 1, __ATOMIC_RELEASE);
    }
    readiness->interest = 0;
}

static void note_unwanted(struct readiness *readiness, int fd) {
    if (!lock_try(&readiness->lock))
        return;
    if (!readiness->reader && !readiness->writer && ++readiness->unwanted >= MOST_UNWANTED)
        poller_remove(readiness, fd);
    lock_release(&readiness->lock);
}

static void take_news(const struct epoll_event *event, uint64_t round,
                      void (*wake)(struct thread *)) {
    int fd = event->data.fd;
    unsigned events = event->events;
    struct readiness *readiness = &descriptor_find(fd)->readiness;
    if (UNLIKELY(event->data.u64 >> 32 != LOAD(readiness->closes)))
        return;
    if (events & ~(EPOLLIN | EPOLLOUT))
        STORE(readiness->eventful, true);
    /* A waiter writes its name and then reads the news, so one of the two sees the other. */
    __atomic_store_n(&readiness->news, round << 16 | events, __ATOMIC_SEQ_CST);
    struct thread *reader = LOAD(readiness->reader);
    struct thread *writer = LOAD(readiness->writer);
    if (reader && (events & (INPUT | FAILED)))
        wake(reader);
    if (writer && (events & (EPOLLOUT | FAILED)))
        wake(writer);
    if (!reader && !writer)
        note_unwanted(readiness, fd);
}

bool poller_poll(bool sleeps, void (*wake)(struct thread *)) {
    struct epoll_event events[MOST_EVENTS];
    uint64_t round = __atomic_add_fetch(&poller_round, 1, __ATOMIC_SEQ_CST);
    long count = SYS(epoll_wait, set, events, MOST_EVENTS, sleeps ? -1 : 0);
    for (long i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): the kernel has filled it in. */
        if (events[i].data.fd == BELL)
            __atomic_store_n(&ringing, false, __ATOMIC_SEQ_CST);
        else
            take_news(&events[i], round, wake);
    }
    return count == MOST_EVENTS;
}

/* Adding or changing a registration reports what is ready already. */
static bool register_for(struct readiness *readiness, int fd, unsigned wanted) {
    unsigned known = readiness->set == serial ? readiness->interest : 0;
    if (LIKELY(!(wanted & ~known)))
        return true;
    struct epoll_event event = {.events = known | wanted | EPOLLET,
                                .data.u64 = (uint64_t)readiness->closes << 32 | (uint32_t)fd};
    long result = known ? -EEXIST : SYS(epoll_ctl, set, EPOLL_CTL_ADD, fd, &event);
    if (result == -EEXIST)
        result = SYS(epoll_ctl, set, EPOLL_CTL_MOD, fd, &event);
    if (result)
        return false;
    readiness->set = serial;
    readiness->interest = known | wanted;
    return true;
}

static bool take_place(struct thread **place) {
    if (*place && *place != own_thread)
        return false;
    STORE(*place, own_thread);
    return true;
}

bool poller_watch(struct readiness *readiness, const struct pollfd *watched) {
    bool writes = watched->events & OUTPUT;
    bool reads = !writes || (watched->events & ~(OUTPUT | FAILED));
    readiness->unwanted = 0;
    return (!reads || take_place(&readiness->reader)) &&
           (!writes || take_place(&readiness->writer)) &&
           register_for(readiness, watched->fd, (reads ? INPUT : 0) | (writes ? EPOLLOUT : 0));
}

void poller_unwatch(struct readiness *readiness) {
    if (readiness->reader == own_thread)
        STORE(readiness->reader, NULL);
    if (readiness->writer == own_thread)
        STORE(readiness->writer, NULL);
}
