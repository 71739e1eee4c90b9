/* What Ferry knows about a system call. */
#pragma once

#include <stdint.h>

enum effect {
    EFFECT_UNKNOWN,  /* anything, on any descriptor */
    EFFECT_NONE,     /* nothing outside the process can tell, and it does not wait */
    EFFECT_RECEIVE,  /* reads from its first argument */
    EFFECT_SEND,     /* writes to its first argument */
    EFFECT_WAIT,     /* waits for descriptors and reports their readiness */
    EFFECT_OUTSIDE,  /* may wait, or be seen outside the process */
    EFFECT_IDENTITY, /* changes credentials, a namespace or the root */
};

/* Traits. Arguments count from 0. */
#define FD(argument) (1U << (argument)) /* is a descriptor */
#define FD_ARGUMENTS 0x1fU
#define NEW_FD (1U << 6)                        /* creates descriptors, so may fail with EMFILE */
#define MASK(argument) (((argument) + 1U) << 8) /* points to a signal mask for the call */
#define MASK_IS_BEHIND_POINTER (1U << 7)
#define MASK_BEHIND(argument) (MASK(argument) | MASK_IS_BEHIND_POINTER)
#define MASK_ARGUMENT(traits) ((int)((traits) >> 8 & 7) - 1) /* -1 if there is none */
#define GATE (1U << 11)                                      /* may concern the gate itself */
#define MAPS_MEMORY (1U << 12)
#define ANY_FD (1U << 13) /* may reach other descriptors too, by a set or a message */
#define PATH (1U << 15)   /* ...or by a path, which also shows the state of the file system */
#define LOOKS_UP (1U << 14)
#define RING(operation) ((unsigned)IORING_OP_##operation << 16)
#define RING_OPERATION(traits) ((traits) >> 16) /* 0 if the ring is not used for it */

struct call_facts {
    uint32_t effect : 8;
    uint32_t traits : 24;
};

#define CALL_LIMIT 512
extern const struct call_facts call_facts[CALL_LIMIT];

static inline struct call_facts facts_of(long number) {
    return (unsigned long)number < CALL_LIMIT ? call_facts[number] : (struct call_facts){0};
}
