/* The kernel charges a borrowed thread's time to its carrier. These give it back. */
#pragma once

#include "base/call.h"

/* After a clock_gettime or getrusage that has succeeded. */
void cpu_time_correct(const struct call *call);

/* Whether the call has the kernel itself act on some thread's time. */
bool cpu_time_is_watched(const struct call *call);
