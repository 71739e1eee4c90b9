/*
 * Tells of changes to watched files and to the mounts. The kernel queues an event before the call
 * that made the change returns, so whoever hears of a change finds its event here.
 */
#pragma once

#include "base/sys.h"

#include <sys/inotify.h>

/* Whether there can be more watches. Only on a thread of the program: it takes low descriptors for
 * a moment. */
bool notifier_open(unsigned watches_in_use);

/* Ends every watch. The rest stays, because closing a ring interrupts the threads that used it. */
void notifier_close(void);
void notifier_close_all(void);

/* In a forked child, which must leave its parent's watches alone. */
void notifier_forked(void);
void notifier_thread_end(void);

/* The watch's number, or a negative errno. */
int notifier_watch(const char *path, uint32_t events);
void notifier_unwatch(int watch);

/* A read of memory, where the ring is allowed. If it is true, there is nothing to collect. */
bool notifier_is_quiet(void);

/* Hands over each event so far. For a change of mounts the event is NULL. */
void notifier_collect(void (*take)(const struct inotify_event *event));
