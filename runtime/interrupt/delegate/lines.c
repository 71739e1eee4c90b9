#include "interrupt/delegate/lines.h"

#include <string.h>

void lines_post(struct lines *lines, unsigned caller, ferry_delegate_function function,
                const void *arguments, size_t size) {
    struct request *request = &lines->requests[caller];
    uint8_t turn = request->turn + 1;
    lines_list(lines, caller);
    if (size)
        memcpy(request->arguments, arguments, size);
    request->function = function;
    STORE(request->turn, turn);
}

/* The replies are written together, so that the waiting callers take their line back only once. */
static void serve_group(struct lines *lines, unsigned first, unsigned places, void *data) {
    struct replies *replies = &lines->replies[first / GROUP_STEP];
    long results[GROUP_SIZE];
    unsigned served = 0;
    for (; places; places &= places - 1) {
        unsigned place = __builtin_ctz(places);
        const struct request *request = &lines->requests[first + place];
        if (lines_is_out(lines, first + place)) {
            results[place] = request->function(data, request->arguments);
            served |= 1U << place;
        }
    }
    for (; served; served &= served - 1) {
        unsigned place = __builtin_ctz(served);
        replies->results[place] = results[place];
        /* Not simply the next turn: a function may have forked, which drops requests. */
        STORE(replies->turns[place], LOAD(lines->requests[first + place].turn));
    }
}

void lines_serve(struct lines *lines, void *data) {
    for (unsigned word = 0; word < CALLER_WORDS; word++) {
        unsigned first = word * 64;
        for (uint64_t rest = LOAD(lines->listed[word]); rest; rest >>= GROUP_STEP) {
            serve_group(lines, first, (uint8_t)rest, data);
            first += GROUP_STEP;
        }
    }
}

void lines_unlist_all(struct lines *lines) {
    for (unsigned word = 0; word < CALLER_WORDS; word++)
        if (LOAD(lines->listed[word]))
            STORE(lines->listed[word], 0);
}

void lines_drop_requests(struct lines *lines, unsigned survivor) {
    for (unsigned caller = 0; caller < CALLER_NUMBERS; caller++)
        if (caller != survivor && caller % GROUP_STEP < GROUP_SIZE && lines_is_out(lines, caller))
            lines->requests[caller].turn--;
}
