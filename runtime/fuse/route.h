#pragma once

#include "base/call.h"

#include <fcntl.h>

/* For a call that can see nothing of what Ferry has done to the descriptors. */
long route_call(const struct call *call);

static inline bool call_duplicates(const struct call *call) {
    return call->number == SYS_fcntl &&
           ((int)call->arg[1] == F_DUPFD || (int)call->arg[1] == F_DUPFD_CLOEXEC);
}
