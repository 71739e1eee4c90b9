/* What a carrier needs to know of a descriptor before it reads or writes. */
#pragma once

#include "base/call.h"
#include "process/descriptors.h"

/* Set once the program has done such a thing, since it is rare and hard to follow. */
extern bool uses_delicate_descriptors; /* that show each thread its own, or that a poll uses up */
extern bool uses_odd_options;          /* SO_RCVLOWAT, or a negative time-out */
extern bool uses_lingering;            /* so that a close may wait */

void classes_note_delicate(void);

enum descriptor_class class_of(int fd);

/* A connection that is this process's alone, so that Ferry knows its mode; or NULL. */
const struct connection *private_connection(int fd);

bool is_nonblocking(int fd);

/* SO_RCVTIMEO or SO_SNDTIMEO of a socket that has a class. */
long socket_timeout(int fd, bool sending);

/* On any thread: after a setsockopt or an epoll_ctl, and before a receive of urgent data. */
void classes_note_option(const struct call *call);
void classes_note_registration(const struct call *call);
void classes_note_urgent(int fd);

/* Notes that there is no input, as of `news` from before the call that has shown it. */
static inline void note_quiet(struct readiness *readiness, uint64_t news) {
    STORE(readiness->quiet_at, news + 1);
}

/* Whether any input is sure to bring news. Then a thread can block without trying first. */
static inline bool is_quiet(const struct readiness *readiness, uint64_t news) {
    return LOAD(readiness->quiet_at) == news + 1 && !LOAD(readiness->eventful);
}
