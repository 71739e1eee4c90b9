/* Threads whose failure to start or end ends the process. */
#pragma once

#include <pthread.h>

pthread_t start_thread(void *(*run)(void *), void *argument);
void join_thread(pthread_t thread);

/* That many at once, each with NULL for its argument. */
void start_and_join(int count, void *(*run)(void *));

/* Returns once the new thread sleeps in a system call. */
pthread_t start_blocking_thread(void *(*run)(void *), void *argument);
