/* Makes a posted call on its own thread, as far as that needs no wait. */
#pragma once

#include <ferry/async.h>
#include <stdbool.h>

enum outcome {
    ATTEMPT_DONE,         /* `result` is the call's */
    ATTEMPT_NEEDS_INPUT,  /* try again when its descriptor has some */
    ATTEMPT_NEEDS_ROOM,   /* the same; `result` is what has been sent */
    ATTEMPT_NEEDS_PAUSE,  /* as before, but try again in a while */
    ATTEMPT_NEEDS_THREAD, /* it may block, and nothing has been done */
};

/* On a copy of the program's entry, whose `result` starts as 0. */
enum outcome attempt_call(struct ferry_entry *entry, bool was_ready);
