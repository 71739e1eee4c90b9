#pragma once

#include "base/call.h"

/* How many connections this thread has accepted since it last waited. */
extern THREAD_LOCAL uint8_t accepts_since_wait;

/* accept and accept4. */
long accept_call(const struct call *call);
