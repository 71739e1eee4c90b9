/* Threads whose failure to start or end ends the process. */
#pragma once

#include <pthread.h>

pthread_t start_thread(void *(*run)(void *), void *argument);
void join_thread(pthread_t thread);

/* Returns once the new thread sleeps in a system call. */
pthread_t start_blocking_thread(void *(*run)(void *), void *argument);
