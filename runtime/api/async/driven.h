/*
 * A thread's page, driven by its own interrupts. Each posted entry has a twin at the same index of
 * a second page, which keeps the calls in order. The thread makes a twin's call itself if that
 * needs no wait, or a wait for a descriptor. Otherwise the entry goes to the system call threads.
 *
 * libferry has no probes, so an interrupt can come inside it only in a callback.
 */
#pragma once

#include "api/async/poster.h"

struct callback {
    void (*function)(long result, void *argument); /* NULL for none */
    void *argument;
};

/* These return 0 or a negative errno. */
int driven_start(struct poster *poster, uint64_t cycles);
int driven_stop(struct driven *driven);

void driven_post(struct driven *driven, struct ferry_entry *entry, struct callback callback);

/* Then the entry is no longer the program's. */
bool driven_has_callback(const struct driven *driven, uint8_t index);

/* Those that can be made now. It runs no callback. */
void driven_make_calls(struct driven *driven);
