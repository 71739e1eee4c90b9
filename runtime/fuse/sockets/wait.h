#pragma once

#include "base/call.h"

/* poll, select, epoll_wait and their variants: the end of a batch. */
long wait_call(const struct call *call);
