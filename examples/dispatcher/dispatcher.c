#include "dispatcher.h"

#include "bench/programs/clock.h"
#include "digest.h"

enum { HEALTH_CHECK_EVERY_NS = 10000000 };

void dispatcher_start(struct dispatcher *dispatcher, const struct options *options,
                      struct worker *worker) {
    *dispatcher = (struct dispatcher){
        .options = options,
        .worker = worker,
        .arrivals =
            arrivals_schedule(options->requests_per_second, options->seconds, options->seed),
    };
    dispatcher->start_ns = now_ns();
}

static uint64_t end_of_replies(const struct dispatcher *dispatcher) {
    const struct ring *replies = &dispatcher->worker->channel->replies;
    ring_prefetch(replies, dispatcher->answered, dispatcher->sent);
    uint64_t end = dispatcher->answered;
    while (end < dispatcher->sent && ring_has(replies, end))
        end++;
    return end;
}

static void collect_replies(struct dispatcher *dispatcher, uint64_t end, long now) {
    while (dispatcher->answered < end) {
        uint64_t number = dispatcher->answered++;
        uint64_t reply = ring_value(&dispatcher->worker->channel->replies, number);
        dispatcher->reply_digest = digest_with(dispatcher->reply_digest, reply);
        latencies_add(&dispatcher->latencies, now - dispatcher->arrival_ns[number % RING_SLOTS]);
        dispatcher->last_reply_ns = now;
    }
}

static void steer_arrivals(struct dispatcher *dispatcher, long now) {
    uint64_t first = dispatcher->sent;
    while (dispatcher->arrivals.next_ns <= (double)now) {
        /* With no more out than a ring holds, neither overflows. The rest wait in the card. */
        if (dispatcher->sent - dispatcher->answered == RING_SLOTS) {
            dispatcher->full_polls++;
            break;
        }
        uint64_t number = dispatcher->sent++;
        dispatcher->arrival_ns[number % RING_SLOTS] = (long)dispatcher->arrivals.next_ns;
        arrivals_advance(&dispatcher->arrivals);
    }
    /* In one burst, or the polling worker would pull the cache line away between two of them. */
    for (uint64_t number = first; number < dispatcher->sent; number++)
        ring_put(&dispatcher->worker->channel->requests, number, number);
}

static void allot_core(struct dispatcher *dispatcher, long now) {
    bool idle = dispatcher->answered == dispatcher->sent;
    bool has_core = worker_has_core(dispatcher->worker);
    if (!idle && !has_core) {
        long queueing_delay = now - dispatcher->arrival_ns[dispatcher->answered % RING_SLOTS];
        if (queueing_delay >= dispatcher->options->grant_after_ns) {
            worker_grant_core(dispatcher->worker);
            dispatcher->grants++;
        }
    } else if (idle && has_core) {
        /* A grant is dear, so short gaps between requests are sat out. */
        if (now - dispatcher->last_reply_ns >= dispatcher->options->take_back_after_ns) {
            worker_take_core_back(dispatcher->worker);
            dispatcher->take_backs++;
        }
    } else if (idle && (double)now > dispatcher->arrivals.end_ns) {
        dispatcher->finished = true;
    }
}

void dispatcher_poll(struct dispatcher *dispatcher) {
    /* The clock is read second, so that no reply is dated before it was seen. */
    uint64_t end = end_of_replies(dispatcher);
    long now = now_ns() - dispatcher->start_ns;
    collect_replies(dispatcher, end, now);
    steer_arrivals(dispatcher, now);
    allot_core(dispatcher, now);
    if (now >= dispatcher->next_health_check_ns) {
        worker_exit_if_dead(dispatcher->worker);
        dispatcher->next_health_check_ns = now + HEALTH_CHECK_EVERY_NS;
    }
    dispatcher->polls++;
}
