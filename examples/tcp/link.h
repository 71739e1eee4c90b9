/* Ethernet frames from and to an interface, through a packet socket. */
#pragma once

#include <stddef.h>

enum { LINK_MTU = 1500 };

/* Returns the socket, which is readable while a frame waits. Exits if it cannot. */
int link_open(const char *interface);

/* Hands over the frames that have come. If there is none, this is one read of memory. */
void link_receive(void (*deliver)(const void *frame, size_t length));

/* Returns where to write a frame, which leaves with the next flush. */
void *link_append(size_t length);
void link_flush(void);
