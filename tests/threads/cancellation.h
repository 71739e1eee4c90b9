/* Cancelling a thread, and seeing that it cleans up. */
#pragma once

#include <pthread.h>

/* Cancels a new thread in `run` once `await` returns. Its clean-up handler and a C++ destructor
 * must both run. */
void expect_clean_cancellation(void (*run)(void), void (*await)(void));

void allow_cancellation_anywhere(void);

/* Also joins it, and checks that it was the cancellation that ended it. */
void cancel_thread(pthread_t thread);
