/* One step up the stack. Libraries that unwind allocate or lock, and take microseconds a frame. */
#pragma once

#include "base/call.h"

/* A frame, at a return address. */
struct origin {
    uintptr_t address;
    uintptr_t stack;
    uintptr_t base;           /* rbp */
    uintptr_t first_argument; /* of the system call: vfork keeps its return address there */
};

enum frame_shape { FRAME_LAST, FRAME_FROM_STACK, FRAME_FROM_BASE, FRAME_OF_VFORK };

struct frame_rule {
    int32_t size;       /* from the stack pointer or rbp to the caller's stack pointer */
    int16_t saved_base; /* from that to the caller's rbp, or 0 if rbp still has it */
    uint8_t shape;
};

/* glibc gives no unwind information for the call in clone, which has no frame. */
#define LEAF_RULE ((struct frame_rule){sizeof(void *), 0, FRAME_FROM_STACK})

/* By the module's .eh_frame. False if that says nothing of the address. */
bool frame_rule_find(const void *header, uintptr_t return_address, struct frame_rule *rule);

/* Moves to the caller. Only the first frame is certain to be readable. */
static ALWAYS_INLINE bool frame_leave(struct origin *frame, struct frame_rule rule, bool is_first) {
    if (UNLIKELY(rule.shape == FRAME_LAST))
        return false;
    uintptr_t stack = (rule.shape == FRAME_FROM_BASE ? frame->base : frame->stack) + rule.size;
    const uintptr_t *address = (const uintptr_t *)stack - 1;
    const uintptr_t *base = (const uintptr_t *)(stack + rule.saved_base);
    frame->stack = stack;
    if (UNLIKELY(rule.shape == FRAME_OF_VFORK)) {
        frame->address = frame->first_argument;
        return is_first;
    }
    if (is_first) {
        frame->address = *address;
        frame->base = rule.saved_base ? *base : frame->base;
        return true;
    }
    return FETCH(frame->address, address) && (!rule.saved_base || FETCH(frame->base, base));
}
