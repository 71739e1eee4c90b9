/* Loopback connections, and text sent over them. Every failure ends the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define NARROW_BUFFER 4096
#define DELIVERY_MS 20 /* loopback normally delivers within the sender's call */

void set_option(int socket, int level, int name, int value);
int get_option(int socket, int level, int name);
void set_cork(int socket, bool on);
void set_nonblocking(int socket, bool on);
int queue_length(int socket, unsigned long request); /* FIONREAD or SIOCOUTQ */

/* Bytes that TCP has taken in, read or not. A FIN counts as one. Asking is not a wait. */
long bytes_received(int socket);
int queued_connections(int listener);

/* Port 0 picks a free one. The port goes on the board and is announced. */
int listen_and_announce(int port);

/* A narrow connection has a small buffer at each end, so both sides must ask for it. */
int accept_connection(int listener, bool narrow);
int connect_to_board_port(bool narrow);

/* As connect_to_board_port, for a socket that needs other options first. */
void connect_socket(int connection);

/* Its other end stays open and silent in this process. */
int accept_own_connection(int listener);

void close_with_reset(int socket);

/* One write, which must take everything. */
void send_text(int descriptor, const char *text);

/* Reads exactly as much as `text` holds. */
void expect_text(int descriptor, const char *text);
void expect_end(int descriptor);
void expect_text_and_end(int descriptor, const char *text);
void read_exactly(int descriptor, void *buffer, size_t length);
