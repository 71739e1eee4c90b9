/* A plan, and the three ways to run one. They move data through libc, so that whatever a program
 * has put in front of libc sees those calls. */
#pragma once

#include "api/cluster/abi.h"
#include "api/cluster/memory.h"
#include "api/multicall/sinks.h"
#include "base/sys.h"

#include <limits.h>
#include <sys/uio.h>

#define STAGE_BYTES (256 * 1024L)
#define MOST_NOTES 8192

struct ferry_plan {
    char shadows[FERRY_SHADOW_BYTES];
    struct ferry_progress {
        const struct ferry_way *way;
        struct ferry_site *site;
        int program_errno;
        int cancel_state; /* while it runs; -1 without threads */
        int operation;
        long handle;
        long extra; /* of the first call */
        struct sink sink;
        long position;  /* in the file, before the calls; or 0 if unknown */
        long file_size; /* for reads */
        size_t stream_buffer;
        long most_bytes;

        /* What is planned. */
        long calls;
        long bytes;
        size_t last_size; /* of the last call that had any */
        size_t staged;
        int pieces;
        unsigned notes;
        uintptr_t filled_start; /* what planned reads would have changed lies within these */
        uintptr_t filled_end;
        struct good_pages good_pages;
        int target; /* of a copy */

        /* What is left to be taken. */
        long credit; /* bytes */
        int error;   /* of the call within which they end */
        long taken;
        size_t unstaged;
        unsigned recalled;
    } now;
    bool *is_taken;
    uint64_t notes[MOST_NOTES];
    struct iovec pieces[IOV_MAX];
    char stage[STAGE_BYTES];
};

struct ferry_request {
    int operation;
    long handle;
    char *buffer;
    size_t size;
    long extra;
    size_t room;
    bool is_staged;
};

struct ferry_way {
    /* Asks what the handle is, and sets `most_bytes`, which stays 0 if nothing can be gained. */
    struct ferry_plan *(*begin)(struct ferry_plan *);
    bool (*add)(struct ferry_plan *, const struct ferry_request *);
    /* Sets `credit` and `error`. */
    struct ferry_plan *(*run)(struct ferry_plan *);
};

extern const struct ferry_way ferry_vector_way, ferry_stream_way, ferry_copy_way;

/* The result of a write within which a vector has ended. Errors are negative. */
long ferry_vector_finish(const struct ferry_progress *progress, const char *buffer, size_t size);

/* A way's `begin` and `run` end by jumping to these: a return after a system call is mispredicted.
 */
struct ferry_plan *ferry_plan_begun(struct ferry_plan *plan);
struct ferry_plan *ferry_plan_ran(struct ferry_plan *plan, bool has_paid);

static inline bool is_reading(int operation) {
    return operation == FERRY_READ || operation == FERRY_PREAD;
}

static inline bool is_streaming(int operation) {
    return operation == FERRY_FWRITE || operation == FERRY_FWRITE_UNLOCKED;
}
