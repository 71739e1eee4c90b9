/* Makes a call as it is, and notes what carriers need to know of it. */
#pragma once

#include "base/call.h"

/* Makes a call as Ferry does without threads. */
typedef long maker(const struct call *);

/* For one that a carrier may make, wherever the thread is. */
long make_noting(const struct call *call, maker *make);

/* For any call. */
long make_at_home(const struct call *call, maker *make);
