/* The kernel charges a borrowed thread's time to its carrier. These give it back. */
#pragma once

#include "base/call.h"

#include <time.h>

/* After a call with the trait TELLS_TIME. */
void cpu_time_note(const struct call *call, long result);

/* Whether the call has the kernel itself act on some thread's time. */
bool cpu_time_is_watched(const struct call *call);

/* The clock of the kernel thread `id`. */
clockid_t cpu_clock_of(int id);

/* clock_gettime, on a carrier. */
long cpu_time_clock(const struct call *call);

/* times, on a carrier. The kernel walks every thread for it. */
long cpu_time_times(const struct call *call);

void cpu_time_forked(void);
