#pragma once

#include "base/call.h"

/* For a call that can see nothing of what Ferry has done to the descriptors. */
long route_call(const struct call *call);
