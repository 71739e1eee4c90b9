/* What a carrier needs to know of a descriptor before it reads or writes. */
#pragma once

#include "base/call.h"
#include "process/descriptors.h"

/* Set once the program has done such a thing, since it is rare and hard to follow. */
extern bool uses_signal_descriptors; /* whose contents depend on the thread that asks */
extern bool uses_receive_marks;      /* SO_RCVLOWAT */
extern bool uses_lingering;          /* so that a close may wait */

enum descriptor_class class_of(int fd);

/* A connection that is this process's alone, so that Ferry knows its mode; or NULL. */
const struct connection *private_connection(int fd);

bool is_nonblocking(int fd);

/* SO_RCVTIMEO or SO_SNDTIMEO of a socket that has a class. */
long socket_timeout(int fd, bool sending);

/* After a setsockopt, on any thread. */
void classes_note_option(const struct call *call);

/* Notes that there is no input, as of `news` from before the call that has shown it. */
static inline void note_quiet(struct readiness *readiness, uint64_t news) {
    STORE(readiness->quiet_at, news + 1);
}

/* Whether any input is sure to bring news. Then a thread can block without trying first. */
static inline bool is_quiet(const struct readiness *readiness, uint64_t news) {
    return LOAD(readiness->quiet_at) == news + 1 && !LOAD(readiness->eventful);
}
