/*
 * One epoll set, in which idle carriers sleep, for the descriptors that borrowed threads wait for.
 * A descriptor stays registered, edge-triggered, from one wait to the next. It can have one waiter
 * for input and one for output.
 */
#pragma once

#include "process/descriptors.h"
#include "threads/thread.h"

/* Only on a thread of the program: it takes low descriptors for a moment. */
bool poller_open(void);
void poller_close(void);
void poller_forked(void);

/* Hands over the threads whose descriptors have news. True if there may be more. */
bool poller_poll(bool sleeps, void (*wake)(struct thread *));

/* Ends the sleep of one carrier. */
void poller_ring(void);

/* Counts the polls that have begun. */
extern uint64_t poller_round;

static inline uint64_t news_round(uint64_t news) {
    return news >> 16;
}

static inline unsigned news_events(uint64_t news) {
    return (uint16_t)news;
}

/* With the descriptor's lock: this thread is woken by its next news. False if that cannot be. */
bool poller_watch(struct readiness *readiness, const struct pollfd *watched);
void poller_unwatch(struct readiness *readiness);

/* With the descriptor's lock: takes it out of the set. */
void poller_remove(struct readiness *readiness, int fd);
