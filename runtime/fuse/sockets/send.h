/* Decides what becomes of a send or a cork on a connection. */
#pragma once

#include "fuse/sockets/executor.h"

extern void (*before_holding)(void);
extern THREAD_LOCAL long ready_at_last_wait;
extern THREAD_LOCAL bool others_are_ready; /* on the thread's carrier */
extern bool every_socket_has_low_water_mark;

/* Any call that writes to the connection `fd`. */
long send_call(const struct call *call, struct connection *connection, int fd);

/* True if the call is dealt with, and the kernel need not hear of it. */
bool send_cork(struct connection *connection, int fd);
bool send_uncork(struct connection *connection);

/* Before a close: MSG_MORE lets the reply share a segment with the FIN, as the cork would. */
bool send_uncork_for_close(struct connection *connection);
