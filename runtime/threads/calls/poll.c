#include "calls/calls.h"
#include "fuse/fuse.h"
#include "fuse/sockets/trouble.h"
#include "threads/calls/carried.h"
#include "threads/calls/classes.h"
#include "threads/poller.h"
#include "threads/waiting.h"

#include <sys/select.h>

#define INPUT (POLLIN | POLLPRI | POLLRDHUP)

static const short select_events[] = {POLLIN, POLLOUT, POLLPRI};

struct polling {
    struct wait wait; /* first */
    uint64_t round;   /* the poller's, when the call began */
};

static bool list_polled(const struct call *call, struct wait *wait, struct pollfd *watched) {
    unsigned count = call->arg[1];
    if (count > MOST_WATCHED ||
        !guarded_copy(watched, (const void *)call->arg[0], count * sizeof *watched))
        return false;
    for (unsigned i = 0; i < count; i++)
        if (watched[i].fd >= 0)
            watched[wait->count++] = watched[i];
    return true;
}

static bool list_selected(const struct call *call, struct wait *wait, struct pollfd *watched) {
    unsigned limit = call->arg[0];
    for (unsigned set = 0; set < LENGTH(select_events); set++) {
        long words = call->arg[1 + set];
        for (unsigned first = 0; words && first < limit; first += 64) {
            uint64_t word = 0;
            if (limit > FD_SETSIZE || !FETCH(word, words + first / 8))
                return false;
            for (; word && first + __builtin_ctzll(word) < limit; word &= word - 1) {
                if (wait->count == MOST_WATCHED)
                    return false;
                watched[wait->count++] = (struct pollfd){.fd = (int)first + __builtin_ctzll(word),
                                                         .events = select_events[set]};
            }
        }
    }
    return true;
}

/* A select that finds nothing empties its sets. */
static void refill_sets(const struct wait *wait) {
    for (unsigned i = 0; call_is_select(wait->call) && i < wait->count; i++) {
        const struct pollfd *watched = &wait->watched[i];
        int set = watched->events == POLLIN ? 0 : watched->events == POLLOUT ? 1 : 2;
        long address = wait->call->arg[1 + set] + watched->fd / 8;
        uint8_t bits = 0;
        FETCH(bits, address);
        bits |= 1U << watched->fd % 8;
        PUT(address, bits);
    }
}

static bool list_watched(const struct call *call, struct wait *wait) {
    struct pollfd *watched = own_thread->watched;
    wait->watched = watched;
    if (call_is_poll(call))
        return list_polled(call, wait, watched);
    if (call_is_select(call))
        return list_selected(call, wait, watched);
    watched[wait->count++] = (struct pollfd){.fd = (int)call->arg[0], .events = POLLIN};
    wait->keeps_file = true;
    return true;
}

/* The connection of a poll that asks for nothing but its input, or NULL. */
static const struct readiness *lone_input(const struct wait *wait) {
    const struct pollfd *watched = wait->watched;
    return call_is_poll(wait->call) && (unsigned)wait->call->arg[1] == 1 && wait->count == 1 &&
                   (watched->events & POLLIN) && !(watched->events & ~INPUT) &&
                   connection_of(watched->fd)
               ? &descriptor_find(watched->fd)->readiness
               : NULL;
}

/* Whether the poller has seen plain input since the call began, which is as good as its own look.
 */
static bool answer_from_news(const struct polling *polling) {
    const struct wait *wait = &polling->wait;
    const struct readiness *readiness = lone_input(wait);
    const short events = POLLIN;
    return readiness && news_round(wait->news) > polling->round &&
           news_events(wait->news) == EPOLLIN && !LOAD(readiness->eventful) && !any_trouble() &&
           LOAD(readiness->reader) == own_thread &&
           PUT(wait->call->arg[0] + offsetof(struct pollfd, revents), events);
}

static long attempt(struct wait *wait) {
    if (answer_from_news((const struct polling *)wait))
        return 1;
    struct call look = *wait->call;
    struct timespec space;
    timeout_set(&look, 0, &space);
    long ready = waiting_pass(&look);
    if (ready == 0)
        refill_sets(wait);
    return ready ? ready : NOT_YET;
}

static bool can_be_watched(const struct wait *wait) {
    for (unsigned i = 0; i < wait->count; i++)
        if (LOAD(uses_delicate_descriptors) || class_of(wait->watched[i].fd) == CLASS_OTHER)
            return false;
    return true;
}

static long finish(const struct wait *wait, long timeout) {
    struct call rest = *wait->call;
    struct timespec space;
    timeout_set(&rest, timeout, &space);
    return as_interrupted(waiting_pass(&rest), false);
}

long carried_poll(const struct call *call) {
    struct polling polling = {{.call = call, .attempt = attempt}, LOAD(poller_round)};
    struct wait *wait = &polling.wait;
    long timeout = timeout_of(call);
    if (timeout == BAD_TIME || call_mask_address(call))
        return NOT_CARRIED;
    if (timeout == 0 && !LOAD(uses_delicate_descriptors))
        return fuse_call(call);
    if (timeout == 0 || !list_watched(call, wait))
        return NOT_CARRIED;
    const struct readiness *lone = lone_input(wait);
    if (!lone && !can_be_watched(wait))
        return NOT_CARRIED;

    wait->deadline = deadline_after(timeout);
    wait->news = waiting_news(wait);
    long result = lone && is_quiet(lone, wait->news) ? NOT_YET : attempt(wait);
    if (result == NOT_YET) {
        COUNT(polls_carried);
        result = waiting_run(wait);
    }
    if (result == NOW_AT_HOME)
        result = finish(wait, time_until(wait->deadline));
    else if (result == NOT_YET)
        result = call_is_select(call) ? finish(wait, 0) : 0;
    waiting_end();
    if (!timeout_is_milliseconds(call) && result != CALL_RESTART)
        timeout_report(call, time_until(wait->deadline));
    return result;
}
