// The CPU time of a whole job.
#pragma once

#include "job/job.h"

namespace ferry {

// User and system time of every process so far, those that have been waited for included.
std::chrono::duration<double> cpu_time(const Job &job);

} // namespace ferry
