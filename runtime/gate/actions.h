/*
 * The program's signal actions. The kernel gets Ferry's receiver in place of every handler, for
 * SIGSEGV and SIGBUS always, and once output is held, for every signal that would end the process.
 */
#pragma once

#include "context.h"

struct action_table {
    uint64_t received; /* signals for which the kernel has the receiver; `of` has only those */
    bool guarding;
    struct kernel_action of[_NSIG];
    unsigned long kernel_flags[_NSIG];
};

/* A vforked child has actions of its own, but its parent's memory. NULL for everyone else. */
extern THREAD_LOCAL struct action_table *vforked_actions;

void actions_start(void (*receiver)(int, siginfo_t *, void *));

uint64_t actions_always_received(void);

/* rt_sigaction. */
long actions_change(const struct call *call);

/* The action for a signal that is being delivered. */
struct kernel_action actions_take(int signal);

bool actions_restart_calls(int signal);
bool action_is_handler(const struct kernel_action *action);
bool signal_is_fatal(int signal);

/* From now on a fatal signal reaches the receiver first. */
void actions_guard(void);

/* A child of a namespace's first process lacks its shield, and needs the guard for every signal. */
void actions_forked(void);

/* Whether the signal would end the process, but reaches the receiver first. */
bool actions_guards(int signal);
void actions_hand_over(uint64_t signals);

/* Before an exec, lets the kernel ignore what the program ignores; the other undoes that. */
void actions_hand_over_ignored(void);
void actions_take_back(uint64_t signals);

/* Hands every action over, for good. */
void actions_retire(void);

/* Around a clone. The table stays locked across a fork, and is copied for a vfork. */
void actions_lock(void);
void actions_unlock(void);
void actions_copy(struct action_table *copy);

/* For a child that was cloned with CLONE_CLEAR_SIGHAND. */
void actions_cleared(void);
