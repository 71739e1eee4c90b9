/* The ways to make a batch of calls. Each fills in its own entries, and checks every result. */
#pragma once

#include "work.h"

struct way {
    const char *name;
    void (*post)(const struct call *calls, int count);

    /* Each of these may be missing. The last two are for ways whose calls go on after `post`. */
    void (*open)(void);
    bool (*is_last_done)(void);
    void (*collect)(int count); /* of the oldest */
};

extern const struct way plain_way, segment_way, multicall_way, loop_way, async_way;
extern const struct way uring_way, sqpoll_way;
