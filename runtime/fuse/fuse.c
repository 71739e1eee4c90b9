/* Before a call is routed, puts right whatever it could see of Ferry's own descriptors, its loans
 * and a deferred change to an epoll set. */
#include "fuse/fuse.h"

#include "calls/calls.h"
#include "fuse/files/files.h"
#include "fuse/files/loans.h"
#include "fuse/route.h"
#include "fuse/sockets/watch.h"
#include "process/process.h"

#include <poll.h>
#include <sys/single_threaded.h>
#include <sys/socket.h>

#define MOST_PASSED 253 /* descriptors in one message */

/* True if that has freed any descriptor. */
static bool give_back(enum quiesce reason) {
    int before = LOAD(own_descriptors);
    fuse_quiesce(reason);
    fuse_resume(reason);
    return LOAD(own_descriptors) < before;
}

static void make_room_up_to(long number) {
    files_make_room((int)number);
    /* The next call may be one that makes a pair. */
    if (number + 2 >= LOAD(lowest_hidden))
        give_back(QUIESCE_DESCRIPTORS);
}

/* Ferry's descriptors must not make the program run out of its own. */
static long route_and_make_room(const struct call *call) {
    long result = route_call(call);
    bool is_number = (facts_of(call->number).traits & NEW_FD) || call_duplicates(call);
    if (is_number && result >= LOAD(lowest_hidden) - HIDDEN_MARGIN)
        make_room_up_to(result);
    /* While it ran it had a number, which another thread's loan may have passed over. */
    if (is_number && result < 0 && !__libc_single_threaded)
        loans_note_closed(-1);
    /* Rings go last: the kernel takes its time over them. */
    for (int rings = 0; rings <= 1 && result == -EMFILE && LOAD(own_descriptors); rings++) {
        if (give_back(rings ? QUIESCE_DESCRIPTORS : QUIESCE_IDENTITY))
            result = route_call(call);
    }
    return result;
}

/* Descriptors in a message that find no number are lost, so that call cannot be made again. */
static void make_room_for_message(const struct call *call) {
    struct msghdr message = {0};
    if (!FETCH(message, call->arg[1]) || !message.msg_controllen)
        return;
    long lowest_free = SYS(fcntl, call->arg[0], F_DUPFD_CLOEXEC, 0);
    if (lowest_free >= 0)
        SYS(close, lowest_free);
    long reach = lowest_free + (long)SMALLER(message.msg_controllen / sizeof(int), MOST_PASSED);
    if (lowest_free == -EMFILE)
        give_back(QUIESCE_DESCRIPTORS);
    else if (reach >= LOAD(lowest_hidden) - HIDDEN_MARGIN)
        make_room_up_to(reach);
}

/* glibc's fstat, which only has the form of a look-up. */
static bool is_fstat(const struct call *call) {
    return call->number == SYS_newfstatat && names_no_path(call->arg[1], call->arg[3]);
}

static __attribute__((noinline)) long route_far_reaching(const struct call *call,
                                                         struct call_facts facts) {
    loans_recall_all();
    loans_release_spare();
    if (call->number == SYS_recvmsg || call->number == SYS_recvmmsg)
        make_room_for_message(call);
    bool unknown = facts.effect == EFFECT_UNKNOWN;
    long result = unknown || (facts.traits & NEW_FD) ? route_and_make_room(call) : route_call(call);
    if (unknown || (facts.traits & (PATH | LOOKS_UP)) == PATH)
        files_after_path_call();
    return result;
}

static bool polls_none_of_ours(const struct call *call) {
    if (!poll_is_short(call))
        return false;
    for (unsigned i = 0; i < (unsigned)call->arg[1]; i++) {
        int fd = 0;
        if (!FETCH(fd, (const struct pollfd *)call->arg[0] + i) || descriptor_kind(fd) >= KIND_LENT)
            return false;
    }
    return true;
}

static long route_past_loans(const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    bool on_connection = (facts.traits & FD(0)) && connection_of((int)call->arg[0]) &&
                         call->number != SYS_dup2 && call->number != SYS_dup3;
    if (call_reaches_far(facts, !is_fstat(call), on_connection || polls_none_of_ours(call)))
        return route_far_reaching(call, facts);
    if (call->number == SYS_accept || call->number == SYS_accept4)
        return loans_make_way(call, route_and_make_room);
    if ((facts.traits & NEW_FD) || call_duplicates(call)) {
        loans_release_spare();
        return route_and_make_room(call);
    }
    if (facts.effect == EFFECT_WAIT)
        loans_recall_own();
    return route_call(call);
}

static long route_look_up(const struct call *call, bool is_ordinary) {
    if (!LOAD(own_descriptors))
        return route_call(call);
    if (!is_ordinary || __libc_single_threaded)
        return route_past_loans(call);
    /* It cannot see what the other threads have on loan. */
    loans_release_spare();
    return route_and_make_room(call);
}

static long route_among_own(const struct call *call);

static __attribute__((noinline)) long route_with_own_argument(const struct call *call,
                                                              int argument) {
    struct call changed = *call;
    switch (descriptor_kind((int)call->arg[argument])) {
    case KIND_LENT:
        /* With a second descriptor of Ferry's, the call comes here again once this one is real. */
        if (argument == 0 && facts_of(call->number).traits & FD_ARGUMENTS & ~FD(0))
            loans_recall_all();
        if (descriptor_kind((int)call->arg[argument]) == KIND_LENT)
            return loans_call(call, argument, route_past_loans);
        break;
    case KIND_SPARE:
        loans_release_spare();
        break;
    case KIND_HIDDEN:
    case KIND_KEPT:
        /* To the program it is not open, so the kernel gets one that is not. */
        changed.arg[argument] = INT32_MAX;
        break;
    default:
        break;
    }
    return route_among_own(&changed);
}

static long route_among_own(const struct call *call) {
    unsigned traits = facts_of(call->number).traits;
    for (unsigned named = traits & FD_ARGUMENTS; named; named &= named - 1) {
        int argument = __builtin_ctz(named);
        if (descriptor_kind((int)call->arg[argument]) >= KIND_LENT)
            return route_with_own_argument(call, argument);
    }
    return (traits & LOOKS_UP) && !is_fstat(call) ? files_look_up(call, route_look_up)
                                                  : route_past_loans(call);
}

static void settle_watch(const struct call *call) {
    struct call_facts facts = facts_of(call->number);

    bool on_stream = facts.effect == EFFECT_RECEIVE || facts.effect == EFFECT_SEND ||
                     call->number == SYS_shutdown;
    if (call->number == SYS_epoll_ctl
            ? !connection_of((int)call->arg[2])
            : facts.effect != EFFECT_NONE && !(on_stream && connection_of((int)call->arg[0])))
        watch_apply();
}

long fuse_call(const struct call *call) {
    if (UNLIKELY(deferred_watch.connection))
        settle_watch(call);
    if (LOAD(own_descriptors))
        return route_among_own(call);
    return facts_of(call->number).traits & LOOKS_UP ? files_look_up(call, route_look_up)
                                                    : route_call(call);
}
