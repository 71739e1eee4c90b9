/* Runs the program's threads on carriers, with --threads. The gate sends every call through here.
 */
#pragma once

#include "threads/home.h"

/* Clears settings.threads if this host cannot do it. */
void borrowing_start(const struct home_hooks *hooks);

/* Gives the call's result, or CALL_RESTART. `make` makes it as Ferry does without threads. */
long borrowing_call(const struct call *call, long (*make)(const struct call *));

/* Before a thread's first call, and before it ends. */
void borrowing_thread_begins(const struct call *call);
void borrowing_thread_ends(bool is_last);

void borrowing_forked(void);
