/* Where a call of a borrowed thread can be made. Whatever is not known to be safe goes home. */
#pragma once

#include "base/call.h"

enum placement {
    PLACE_HOME,
    PLACE_ANYWHERE, /* it does not block, nor depend on the kernel thread */
    PLACE_DISK,     /* ...but may wait for a disk */
    PLACE_RECEIVE,
    PLACE_SEND,
    PLACE_POLL,
    PLACE_SLEEP,
    PLACE_YIELD,
    PLACE_THREAD_ID,
    PLACE_CLOCK,
    PLACE_TIMES,
};

enum placement placement_of(const struct call *call);
