/* Threads that are ready, in their order. */
#pragma once

#include "base/lock.h"
#include "threads/thread.h"

struct queue {
    struct lock lock;
    unsigned length; /* may be read without the lock */
    struct thread *first;
    struct thread *last;
};

static inline void queue_add(struct queue *queue, struct thread *thread) {
    thread->next_ready = NULL;
    lock_take(&queue->lock);
    *(queue->first ? &queue->last->next_ready : &queue->first) = thread;
    queue->last = thread;
    STORE(queue->length, queue->length + 1);
    lock_release(&queue->lock);
}

static inline void queue_add_first(struct queue *queue, struct thread *thread) {
    lock_take(&queue->lock);
    thread->next_ready = queue->first;
    if (!queue->first)
        queue->last = thread;
    queue->first = thread;
    STORE(queue->length, queue->length + 1);
    lock_release(&queue->lock);
}

/* NULL if it is empty. */
static inline struct thread *queue_take(struct queue *queue) {
    if (!LOAD(queue->length))
        return NULL;
    lock_take(&queue->lock);
    struct thread *thread = queue->first;
    if (thread) {
        queue->first = thread->next_ready;
        STORE(queue->length, queue->length - 1);
    }
    lock_release(&queue->lock);
    return thread;
}
