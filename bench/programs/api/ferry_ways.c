/* Plain calls, and Ferry's three interfaces. */
#include "options.h"
#include "way.h"

#include <err.h>
#include <errno.h>
#include <ferry/async.h>
#include <ferry/batch.h>
#include <ferry/multicall.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void must_be(long result, long expected, const char *what) {
    if (result != expected)
        errx(1, "%s gave %ld, not %ld", what, result, expected);
}

static void post_plain(const struct call *calls, int count) {
    for (const struct call *call = calls; call < calls + count; call++) {
        const long *args = call->args;
        long result = syscall(call->number, args[0], args[1], args[2], args[3], 0L, 0L);
        expect(call, result < 0 ? -errno : result);
    }
}

const struct way plain_way = {.name = "plain", .post = post_plain};

static void post_segment(const struct call *calls, int count) {
    ferry_batch_start();
    post_plain(calls, count);
    must_be(ferry_batch_flush(), 0, "ferry_batch_flush");
}

const struct way segment_way = {.name = "segment", .post = post_segment};

static void fill_in(struct ferry_call *entry, const struct call *call, unsigned flags) {
    entry->number = call->number;
    memcpy(entry->args, call->args, sizeof call->args);
    entry->flags = flags;
}

static void post_multicall(const struct call *calls, int count) {
    static struct ferry_call list[2 * MOST_IN_BATCH + 2];
    for (int i = 0; i < count; i++) {
        bool is_for_one_call = calls[i].number == SYS_lseek && !the_round.is_chain;
        fill_in(&list[i], &calls[i], is_for_one_call ? FERRY_OFFSET_UNUSED : 0);
    }
    must_be(ferry_multicall(list, count, FERRY_STOP_ON_ERROR), count, "ferry_multicall");
    for (int i = 0; i < count; i++)
        expect(&calls[i], list[i].result);
}

const struct way multicall_way = {.name = "multicall", .post = post_multicall};

/* For the copy, whose batch is a seek, then reads and writes in turn, then the read at the end. */
static void post_loop(const struct call *calls, int count) {
    static struct ferry_call list[2];
    post_plain(calls, 1);
    fill_in(&list[0], &calls[1], FERRY_STOP_ON_ZERO);
    fill_in(&list[1], &calls[2], FERRY_FROM_RESULT(2) | FERRY_STOP_ON_SHORT);
    list[1].args[2] = 0;
    must_be(ferry_multicall(list, 2, FERRY_LOOP | FERRY_STOP_ON_ERROR), 2, "ferry_multicall");
    expect(&calls[count - 1], list[0].result);
    must_be(list[1].total, options.size * calls[2].expected, "the loop's writes");
}

const struct way loop_way = {.name = "loop", .post = post_loop};

static struct posted {
    struct ferry_entry *entry;
    const struct call *call;
} queue[MOST_IN_BATCH];
static unsigned long posted_count, collected_count;

static void open_async(void) {
    char list[16];
    snprintf(list, sizeof list, "%d", options.syscall_core);
    must_be(ferry_async_set_cores(list), 0, "ferry_async_set_cores");
}

static void post_async(const struct call *calls, int count) {
    for (const struct call *call = calls; call < calls + count; call++) {
        struct ferry_entry *entry;
        must_be(ferry_async_take(&entry), 0, "ferry_async_take");
        entry->number = call->number;
        memcpy(entry->args, call->args, sizeof call->args);
        must_be(ferry_async_submit(entry), 0, "ferry_async_submit");
        queue[posted_count++ % MOST_IN_BATCH] = (struct posted){entry, call};
    }
}

static bool is_last_async_done(void) {
    return ferry_async_test(queue[(posted_count - 1) % MOST_IN_BATCH].entry);
}

static void collect_async(int count) {
    for (int i = 0; i < count; i++) {
        const struct posted *oldest = &queue[collected_count++ % MOST_IN_BATCH];
        expect(oldest->call, ferry_async_collect(oldest->entry));
    }
}

const struct way async_way = {"async", post_async, open_async, is_last_async_done, collect_async};
