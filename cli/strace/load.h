// Opens what `ferry report` is given: a profile, or the logs of strace.
#pragma once

#include "profile/profile.h"

namespace ferry {

// Each path is a profile or a log, "-" for standard input, or the prefix that was given to
// `strace -ff -o`. Several must all be logs, of one run. Throws a Failure that names the cause.
Profile load_profile(const std::vector<std::string> &paths);

} // namespace ferry
