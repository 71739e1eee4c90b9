/* Tells the forecast what a live call is about. */
#pragma once

#include "calls/calls.h"
#include "fuse/files/lookup.h"
#include "rules/forecast.h"

extern unsigned followed_descriptors;
extern struct forecast process_forecast;
extern struct seen_file *seen_files;

/* A vforked child has descriptors of its own, but the parent's table of them. */
extern THREAD_LOCAL bool observes_for_child;

bool observe_start(void);
void observe_forked(void);

static inline struct seen_file *observe_file(int fd) {
    return (unsigned)fd < followed_descriptors && !observes_for_child ? &seen_files[fd] : NULL;
}

/* The descriptor that the call is about, or a negative number. */
static ALWAYS_INLINE int observe_subject(const struct call *call) {
    const long *arg = call->arg;
    bool is_fstat = (call->number == SYS_newfstatat && names_no_path(arg[1], arg[3])) ||
                    (call->number == SYS_statx && names_no_path(arg[1], arg[2]));
    int argument = subject_argument(call->number, !is_fstat);
    return argument < 0 ? -1 : (int)arg[argument];
}

/* By the result of `fstat`, if that is such a call; else it asks the kernel. */
enum file_kind observe_kind(int fd, const struct observation *fstat);

/* Fetches what lies behind the call's pointers. */
void observe_memory(struct observation *seen);
