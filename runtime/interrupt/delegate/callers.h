/* Keeps track of the threads and the delegates, for the end of a thread and for fork. */
#pragma once

#include "interrupt/delegate/delegate.h"

#define NO_NUMBER CALLER_NUMBERS

/* For the list of delegates, and their owners. */
extern struct lock delegates_lock;

/* Returns 0 or a negative errno. */
int delegates_add(struct ferry_delegate *delegate);
void delegates_remove(struct ferry_delegate *delegate);

/* From now on, the end of this thread is noticed. False if there is no memory for that. */
bool callers_watch_thread(void);

unsigned callers_take_number(void);

/* The same with every delegate. NO_NUMBER while all are taken. */
static inline unsigned callers_own_number(void) {
    return LIKELY(own_caller.number_plus_one) ? own_caller.number_plus_one - 1
                                              : callers_take_number();
}

/* With the lock. */
void delegate_lose_owner(struct ferry_delegate *delegate);
