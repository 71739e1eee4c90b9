/* This process's settings, and what it shows to the ferry command. */
#pragma once

#include "base/sys.h"
#include "control/control.h"
#include "control/reasons.h"
#include "control/settings.h"

extern struct control control;
extern struct settings settings;
extern bool process_has_filter; /* it started under seccomp */
extern bool process_added_filter;

/* Ferry would not accelerate it, even if it were not being profiled. */
extern bool process_is_unfit;

/* It has taken a POSIX lock, which closing any descriptor of the same file would drop. */
extern bool process_takes_locks;

/* The carrier that runs this thread, or NULL on its own kernel thread. */
extern THREAD_LOCAL struct carrier *own_carrier;

#define ENABLED(name) (!(settings.disabled & 1U << OPTIMISATION_##name))

void process_start(void);
void process_forked(void);

/* From now on nothing is accelerated. The first reason stands. */
void process_step_aside(enum reason reason);

static inline bool process_accelerates(void) {
    return !(LOAD(control.off) | LOAD(control.reason));
}

/* A thread counts into a slot of its own between these two. */
void counters_claim(void);
void counters_release(void);

/* This process's place among its living relatives, from 0: a way to share out what is scarce. */
extern size_t process_rank;

/* At exit or exec, for every thread. */
void counters_release_all(void);
