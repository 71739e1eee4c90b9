#pragma once

#include "segments/segment.h"

#define NOT_RECORDED (-516) /* not a result: the segment must be run, and then the call made */

/* With the lock. Gives the result that the program is to see, CALL_RESTART or NOT_RECORDED. */
long record_call(struct segment *segment, const struct call *call);
