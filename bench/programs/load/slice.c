#include "slice.h"

#include "../clock.h"
#include "options.h"

#include <err.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>

static void ask(struct connection *connection, long due_ns) {
    connection->due_ns = due_ns;
    connection_ask(connection, script_draw());
}

static void check_patience(long silent_since_ns) {
    if (now_ns() - silent_since_ns >= PATIENCE_MS * 1000000L)
        errx(1, "no reply for %d ms", PATIENCE_MS);
}

static void run_flat_out(struct slice *slice, struct connection *connections, int count) {
    long now = now_ns();
    long end = now + slice->duration_ns;
    for (int i = 0; i < count; i++)
        ask(&connections[i], now);
    for (int outstanding = count; outstanding > 0;) {
        struct connection *answered = connections_next_answered(PATIENCE_MS);
        if (!answered) {
            check_patience(now);
            continue;
        }
        now = now_ns();
        latencies_add(&slice->latencies, now - answered->due_ns);
        if (now < end)
            ask(answered, now);
        else
            outstanding--;
    }
}

/* Latency counts from when a request was due, so a stalled server cannot hide its queue. */
static void run_paced(struct slice *slice, struct connection *connections, int count) {
    static unsigned short seed[3] = {4, 5, 6};
    struct connection *queue[count]; /* of free connections, so that all take turns */
    for (int i = 0; i < count; i++)
        queue[i] = &connections[i];
    long asked = 0;
    long freed = count;
    long due = now_ns();
    long end = due + slice->duration_ns;
    long last_reply = due;
    while (due < end || freed - asked < count) {
        if (due < end && asked < freed && due <= now_ns()) {
            ask(queue[asked++ % count], due);
            due -= (long)(log(1 - erand48(seed)) * 1e9 / slice->rate);
        }
        /* Sleeping would add this program's wake-up time to every latency. */
        struct connection *answered = connections_next_answered(0);
        if (answered) {
            last_reply = now_ns();
            latencies_add(&slice->latencies, last_reply - answered->due_ns);
            queue[freed++ % count] = answered;
        } else {
            check_patience(last_reply);
            sched_yield();
        }
    }
}

void slice_run(struct slice *slice, struct connection *connections, int count) {
    long start = now_ns();
    if (slice->rate > 0)
        run_paced(slice, connections, count);
    else
        run_flat_out(slice, connections, count);
    slice->elapsed_ns = now_ns() - start;
}
