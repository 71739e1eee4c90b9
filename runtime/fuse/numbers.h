/* Calls that end or copy descriptors. Ferry's own survive them. */
#pragma once

#include "base/call.h"

long numbers_close(const struct call *call);
long numbers_close_range(const struct call *call);

/* dup2 and dup3. */
long numbers_replace(const struct call *call);

/* Before a sendmsg or sendmmsg on a socket that may pass descriptors on. */
void numbers_before_passing(const struct call *call);
