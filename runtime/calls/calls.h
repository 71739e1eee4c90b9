/* What Ferry knows about a system call. */
#pragma once

#include "base/call.h"

#include <fcntl.h>
#include <sys/socket.h>

/* Newer than the oldest headers that Ferry builds with. */
#ifndef SYS_futex_wake
#define SYS_futex_wake 454
#define SYS_futex_wait 455
#define SYS_futex_requeue 456
#endif
#ifndef SYS_lsm_set_self_attr
#define SYS_lsm_set_self_attr 460
#endif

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
#define LEAVES (1U << 5)                        /* may not come back to the gate, if it succeeds */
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
#define RING_OPERATION(traits) ((traits) >> 16 & 0xff) /* 0 if the ring is not used for it */

/* Traits for carriers, which look at the arguments of some other calls too. */
#define ANY_THREAD (1U << 24) /* does not wait, and is the same on any kernel thread */
#define DISK (1U << 25)       /* the same, but may wait for a disk */
#define OWN_STATE (1U << 26)  /* may make the kernel thread differ from others */
#define NOTED (1U << 27)      /* carriers must hear of it, on whichever thread it is made */
#define SIGNALS (1U << 28)    /* sends one */
#define TELLS_TIME (1U << 29) /* of the process, a thread or a child */

/* Traits for posted calls. */
#define CALLER_ONLY (1U << 30)     /* makes sense only on the thread that asks for it */
#define MAY_NAME_CALLER (1U << 31) /* ...with some arguments */

struct call_facts {
    uint32_t effect;
    uint32_t traits;
};

#define CALL_LIMIT 512
extern const struct call_facts call_facts[CALL_LIMIT];

static inline struct call_facts facts_of(long number) {
    return (unsigned long)number < CALL_LIMIT ? call_facts[number] : (struct call_facts){0};
}

/* The MSG_ flags of a receive or send, or 0 if it has none. */
static inline int call_message_flags(const struct call *call) {
    switch (call->number) {
    case SYS_recvmsg:
    case SYS_sendmsg:
        return (int)call->arg[2];
    case SYS_recvfrom:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmmsg:
        return (int)call->arg[3];
    default:
        return 0;
    }
}

static inline bool call_blocks_for_input(const struct call *call, bool on_nonblocking_socket) {
    return facts_of(call->number).effect == EFFECT_RECEIVE && !on_nonblocking_socket &&
           !(call_message_flags(call) & MSG_DONTWAIT);
}

/* So short that looking at its descriptors is cheap. */
static inline bool poll_is_short(const struct call *call) {
    return (call->number == SYS_poll || call->number == SYS_ppoll) && (unsigned)call->arg[1] <= 4;
}

/* Whether it could see any descriptor. Its set or message may be known to hold none that matters,
 * as on a TCP socket. */
static inline bool call_reaches_far(struct call_facts facts, bool names_path,
                                    bool set_is_harmless) {
    return facts.effect == EFFECT_UNKNOWN || ((facts.traits & PATH) && names_path) ||
           ((facts.traits & ANY_FD) && !set_is_harmless);
}

static inline bool call_takes_lock(const struct call *call) {
    return call->number == SYS_fcntl &&
           ((int)call->arg[1] == F_SETLK || (int)call->arg[1] == F_SETLKW);
}

static inline bool call_duplicates(const struct call *call) {
    return call->number == SYS_fcntl &&
           ((int)call->arg[1] == F_DUPFD || (int)call->arg[1] == F_DUPFD_CLOEXEC);
}

/* Where the mask is that a call such as ppoll puts in force while it waits, or 0. */
long call_mask_address(const struct call *call);
