/*
 * What code from `ferry cc --cluster` calls. It is linked statically, so it can change with the
 * plugin.
 *
 * At the first call of a cluster, a *scout* runs ahead through a copy of the program's code. It
 * takes every call for a full success, and adds it to a *plan*. The plan is run as one multi-call.
 * Then the program's own code goes the same way, and each call takes its result from the plan. The
 * first result that the scout did not foresee ends the plan, and no call after it has been made.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ferry_operation {
    FERRY_WRITE,
    FERRY_SEND,
    FERRY_PWRITE,
    FERRY_FWRITE,
    FERRY_FWRITE_UNLOCKED,
    FERRY_READ,
    FERRY_PREAD,
    FERRY_COPY, /* of a plan alone: reads and writes in turn */
    FERRY_SEEK, /* of a call alone */
};

/* A trait of a plan: the program stores to memory between the calls that another thread could see.
 */
#define FERRY_ONE_THREAD 1U

/* A trait of a call: its bytes pass through the plan, since the buffer is used meanwhile. */
#define FERRY_STAGED 1U

/* The start of a plan is the scout's, for its copies of the program's variables. */
#define FERRY_SHADOW_BYTES (32 * 1024)
#define FERRY_SHADOW_ALIGNMENT 64

/* One for each scout. Only a hint, so races do no harm. */
struct ferry_site {
    int32_t pause; /* the compiled code counts it down, and begins a plan below 0 */
    int32_t misses;
};

struct ferry_plan;

/* `plan` is NULL after its last result. */
struct ferry_taken {
    long result;
    struct ferry_plan *plan;
};

/* NULL if the calls must be made one by one. `handle` is a descriptor or a stream. */
struct ferry_plan *ferry_plan_begin(struct ferry_site *site, int operation, long handle,
                                    unsigned traits);

/* The scout stops when one of these three gives false or NULL. */

/* `extra` is the flags or the offset. `room` is how many bytes of the buffer certainly exist. */
bool ferry_plan_add(struct ferry_plan *plan, int operation, long handle, void *buffer, size_t size,
                    long extra, size_t room, unsigned traits);

/* The scout is about to load a value that others could change, and to put it in the word that this
 * gives. The program recalls it, in the same order. */
uint64_t *ferry_plan_note(struct ferry_plan *plan, const void *address);

/* The scout is about to read such memory, and the program will read it again. */
bool ferry_plan_touch(struct ferry_plan *plan, const void *address);

/* NULL if it has made no call. */
struct ferry_plan *ferry_plan_run(struct ferry_plan *plan);

uint64_t ferry_plan_recall(struct ferry_plan *plan);

/* The next call's result in bytes, or -1 with errno. */
struct ferry_taken ferry_plan_take(struct ferry_plan *plan, void *buffer, size_t size,
                                   unsigned traits);

/* A *cursor* keeps a file's offset in memory, so that a seek and a read become a pread. It starts
 * as zeroes, and is settled before anything else could use the offset. */
struct ferry_cursor {
    long offset;
    long valid_offset; /* a seek up to here cannot fail */
    int fd;
    int16_t seeks;
    bool lags; /* the kernel's offset does */
};

/* With `is_private`, no other function has the descriptor. */
long ferry_cursor_seek(struct ferry_cursor *cursor, int fd, long offset, int whence,
                       int is_private);

/* `room` is the limit of _FORTIFY_SOURCE. */
long ferry_cursor_read(struct ferry_cursor *cursor, int fd, void *buffer, size_t size, size_t room);
long ferry_cursor_write(struct ferry_cursor *cursor, int fd, const void *buffer, size_t size);
void ferry_cursor_settle(struct ferry_cursor *cursor);
