/* The calls that may block, as a carrier makes them. Each may end at home. */
#pragma once

#include "base/call.h"

/* Not a result: nothing has been done, and the call must be made at home as it is. */
#define NOT_CARRIED (-515)

/* On a stream or datagram socket. */
long carried_receive(const struct call *call);
long carried_send(const struct call *call);

/* poll, select, epoll and their variants. */
long carried_poll(const struct call *call);

/* nanosleep and clock_nanosleep. */
long carried_sleep(const struct call *call);
