/*
 * A carrier makes calls with its own credentials and runs with its own scheduling. So a thread is
 * borrowed only if a digest of those equals that of the thread that started the carriers.
 */
#pragma once

#include "base/call.h"

#define NO_IDENTITY 0 /* of a thread that no carrier could stand in for */

/* At home. */
uint64_t identity_of_thread(void);

/* After a call with the trait OWN_STATE or the effect IDENTITY. */
void identity_note(const struct call *call, long result);

/* Before a clone: the new thread starts as this one is. */
void identity_pass_on(void *thread_pointer);
