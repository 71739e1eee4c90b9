/* What a segment needs to know of a descriptor before it records output for it. */
#pragma once

#include "base/call.h"
#include "process/descriptors.h"

/* A copy, since another thread may learn or forget it meanwhile. With WAY_NONE nothing is
 * recorded. */
struct outlet outlet_of(int fd);

static inline bool outlet_is_socket(const struct outlet *outlet) {
    return outlet->way == WAY_STREAM || outlet->way == WAY_DATAGRAMS;
}

/* Whether a reader can push back. Then only as much is recorded as there is room for. */
static inline bool outlet_can_fill(const struct outlet *outlet) {
    return outlet_is_socket(outlet) || outlet->way == WAY_PIPE;
}

/* Takes room for `length` bytes, in a call of their own or not. False if too little is known of. */
bool outlet_take_room(struct outlet *outlet, long length, bool is_merged);

/* With nothing recorded for it: asks the kernel. */
void outlet_find_room(struct outlet *outlet, int fd);

/* Around any call that may close a descriptor or change its mode. */
void outlets_forget(const struct call *call);

/* Output that was not recorded has used up an unknown part of the room. */
void outlets_note_unrecorded(const struct call *call);

/* Whether `fd` is, or was last, a descriptor of the same file. */
bool outlet_is_behind(const struct outlet *outlet, int fd);
