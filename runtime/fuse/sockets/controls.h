/* Options and flags of a connection. Calls that would change nothing are dropped. */
#pragma once

#include "fuse/sockets/executor.h"

long controls_set_option(const struct call *call, struct connection *connection);
long controls_get_option(const struct call *call, struct connection *connection);

/* fcntl and ioctl. */
long controls_command(const struct call *call, struct connection *connection);
