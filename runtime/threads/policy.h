/* Decides when a thread leaves home. One that gains nothing by it stays. */
#pragma once

#include "base/call.h"

void policy_start(void);

/* Before each call at home. It may return on a carrier. */
void policy_before_call(const struct call *call);

/* Leaves whether or not that pays, if it is allowed. */
void policy_leave_now(void);
