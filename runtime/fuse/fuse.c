/* Before a call is routed, puts right whatever it could see of Ferry's own descriptors, its loans
 * and a deferred change to an epoll set. */
#include "fuse/fuse.h"

#include "calls/calls.h"
#include "fuse/files/files.h"
#include "fuse/files/loans.h"
#include "fuse/route.h"
#include "fuse/sockets/watch.h"

static long route_and_make_room(const struct call *call) {
    long result = route_call(call);
    if (result >= LOAD(lowest_hidden) - HIDDEN_MARGIN)
        files_make_room((int)result);
    /* Rings go last: the kernel takes its time over them. */
    for (int rings = 0; rings <= 1 && result == -EMFILE && LOAD(own_descriptors); rings++) {
        enum quiesce reason = rings ? QUIESCE_DESCRIPTORS : QUIESCE_IDENTITY;
        int before = LOAD(own_descriptors);
        fuse_quiesce(reason);
        fuse_resume(reason);
        if (LOAD(own_descriptors) < before)
            result = route_call(call);
    }
    return result;
}

static long route_past_loans(const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    bool creates = (facts.traits & NEW_FD) || call_duplicates(call);
    /* A TCP socket carries no descriptors. */
    bool reaches =
        facts.effect == EFFECT_UNKNOWN ||
        ((facts.traits & ANY_FD) && !(facts.effect != EFFECT_OUTSIDE && (facts.traits & FD(0)) &&
                                      connection_of((int)call->arg[0])));
    if (reaches || facts.effect == EFFECT_WAIT)
        loans_recall_all();
    if (call->number == SYS_accept || call->number == SYS_accept4)
        return loans_make_way(call, route_and_make_room);
    if (reaches || creates)
        loans_release_spare();
    return creates ? route_and_make_room(call) : route_call(call);
}

static long route_look_up(const struct call *call) {
    return LOAD(own_descriptors) ? route_past_loans(call) : route_call(call);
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
        else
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
    return traits & LOOKS_UP ? files_look_up(call, route_look_up) : route_past_loans(call);
}

static void settle_watch(const struct call *call) {
    struct call_facts facts = facts_of(call->number);
    if (call->number == SYS_close)
        watch_before_close((int)call->arg[0]);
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
