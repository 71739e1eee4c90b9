/* Which thread a carrier runs next. Each has a queue, and an idle one takes from the others'. */
#pragma once

#include "threads/carrier.h"

/* Makes a blocked thread ready. If it has yet to block, it will not. */
void scheduler_wake(struct thread *thread);

/* The same, but true if the caller must then find the thread a place. Takes no lock. */
bool scheduler_unblock(struct thread *thread);

/* Offers a thread in the state READY to any carrier. Takes no lock. */
void scheduler_offer(struct thread *thread);

/* Hands over the threads that have been offered and not taken. */
void scheduler_take_offered(void (*take)(struct thread *));

/* For the watchdog: sleeps until the first time. While every carrier sleeps, until the second. */
void scheduler_watch_until(long if_busy, long if_idle);
void scheduler_rouse_watcher(void);

/* Before carriers start. */
void scheduler_reset(void);

/* Has each carrier get NULL for its next thread. It then leaves. */
void scheduler_end(void);
void scheduler_leave(void);

/* The rest are for the carrier itself. */

/* Flushes, polls and sleeps as need be. */
struct thread *scheduler_next(struct carrier *carrier);

/* For a thread that has stopped running, and is still ready. */
void scheduler_put_back(struct carrier *carrier, struct thread *thread);

/* Wakes an idle carrier if enough work is waiting here. */
void scheduler_share(const struct carrier *carrier);
