#include "threads/calls/placement.h"

#include "base/text.h"
#include "calls/calls.h"
#include "fuse/files/lookup.h"
#include "threads/calls/classes.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

static enum placement anywhere_if(bool condition) {
    return condition ? PLACE_ANYWHERE : PLACE_HOME;
}

static enum placement of_transfer(const struct call *call, bool sends) {
    int fd = (int)call->arg[0];
    switch (class_of(fd)) {
    case CLASS_STREAM:
    case CLASS_DATAGRAMS:
        if (call->number == SYS_sendfile)
            return is_nonblocking(fd) ? PLACE_DISK : PLACE_HOME;
        return sends ? PLACE_SEND : PLACE_RECEIVE;
    case CLASS_FILE:
        return call->number == SYS_sendfile ? PLACE_HOME : PLACE_DISK;
    case CLASS_PIPE:
        return anywhere_if(call->number != SYS_sendfile && is_nonblocking(fd));
    default:
        return PLACE_HOME;
    }
}

static __attribute__((noinline)) bool may_name_thread(long path) {
    struct lookup lookup;
    return !lookup_make(&lookup, (const char *)path, 0) || text_find(lookup.path, "thread-self") ||
           text_after(lookup.path, "/proc/");
}

/* /proc/thread-self would be the carrier. */
static enum placement of_path(const struct call *call, unsigned traits) {
    long path = call->arg[traits & FD(0) ? 1 : 0];
    char start[4] = {0};
    bool is_elsewhere =
        FETCH(start, path) &&
        (!start[0] || (start[0] == '/' && start[1] != 'p' && start[1] != '/' && start[1] != '.'));
    return is_elsewhere || !may_name_thread(path) ? PLACE_DISK : PLACE_HOME;
}

static enum placement of_special(const struct call *call) {
    int fd = (int)call->arg[0];
    unsigned command = call->arg[1];
    switch (call->number) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return PLACE_SLEEP;
    case SYS_sched_yield:
        return PLACE_YIELD;
    case SYS_clock_gettime:
        return PLACE_CLOCK;
    case SYS_times:
        return PLACE_TIMES;
    case SYS_gettid:
        return PLACE_THREAD_ID;
    case SYS_mmap:
    case SYS_mprotect:
        return call->arg[2] & PROT_EXEC ? PLACE_HOME : PLACE_DISK;
    case SYS_close:
        return LOAD(uses_lingering) && descriptor_kind(fd) != KIND_LENT ? PLACE_HOME : PLACE_DISK;
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
        return anywhere_if(is_nonblocking(fd));
    case SYS_pwrite64:
    case SYS_pwritev:
        return class_of(fd) == CLASS_FILE ? PLACE_DISK : PLACE_HOME;
    case SYS_fcntl:
        return anywhere_if(command == F_GETFL || command == F_GETFD || command == F_SETFD ||
                           (command == F_SETFL && !(call->arg[2] & O_ASYNC)));
    case SYS_ioctl:
        return anywhere_if(command == FIONBIO || command == FIONREAD || command == SIOCOUTQ);
    case SYS_epoll_ctl:
        return anywhere_if(!LOAD(uses_delicate_descriptors) || connection_of((int)call->arg[2]));
    default:
        return PLACE_HOME;
    }
}

enum placement placement_of(const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    if (facts.effect == EFFECT_RECEIVE || facts.effect == EFFECT_SEND)
        return of_transfer(call, facts.effect == EFFECT_SEND);
    if (facts.effect == EFFECT_WAIT)
        return PLACE_POLL;
    if (facts.traits & ANY_THREAD)
        return PLACE_ANYWHERE;
    if (facts.traits & DISK)
        return facts.traits & PATH ? of_path(call, facts.traits) : PLACE_DISK;
    return of_special(call);
}
