/*
 * The memory that `ferry profile` shares with every process that it records. A process may have
 * lost its privileges and can write anything here. So the runtime follows no pointer or size that
 * it finds in it, and the command checks every bound.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECORDING_MAGIC UINT64_C(0x3163657279727266) /* the last byte is the layout's version */
#define RECORDING_BLOCKS 16384
#define RECORDING_READY_BLOCKS 1024 /* these have memory behind them from the start */
#define RECORDING_MODULES 16384
#define RECORDING_PATH_BYTES (1U << 20)
#define TALLIES_PER_BLOCK 63

/* A node in one word, the same in every process. 0 is none. */
union node_key {
    uint64_t word;
    struct {
        uint64_t address : 32; /* of the site, in its module's file */
        uint64_t module : 14;  /* 0 if the site is in none */
        uint64_t number : 10;
        uint64_t kind : 4;
        uint64_t detail : 3;
        uint64_t present : 1;
    } part;
};
#define LARGEST_NUMBER 1023

/* An outcome is an errno, or 0, with these. */
#define OUTCOME_ERROR 0xfffU
#define OUTCOME_WAITED (1U << 12)
#define OUTCOME_SAME_DESCRIPTOR (1U << 13)
#define OUTCOME_BORROWS (1U << 14)

/* The calls of one thread that went from one node to another, with one outcome. */
struct tally {
    uint64_t from;
    uint64_t to;
    uint64_t outcome;
    uint64_t calls; /* while this is 0, the rest may be unfinished */
    uint64_t cycles;
    uint64_t bytes;
    int64_t saved;
    int64_t saved_with_threads;
} __attribute__((aligned(64)));

struct tally_block {
    int32_t pid;
    int32_t tid;
    uint32_t program; /* a module */
    struct tally tallies[TALLIES_PER_BLOCK];
};

/* A block's owner is 0, or a thread's serial number times OWNER_STATES plus one of these. The
 * command gathers and frees all blocks of a thread once any of them says that it has ended. */
enum owner_state {
    OWNER_RUNS,
    OWNER_ENDED,
    OWNER_ENDS_SOON, /* it is in exec, or another thread is ending the process */
    OWNER_GATHERED,
    OWNER_STATES
};

struct recorded_module {
    uint64_t hash;    /* claims the entry */
    uint64_t stamp;   /* file_stamp when it was seen, or 0 */
    uint32_t path;    /* an offset in `paths`, once that is written; else 0 */
    uint32_t reasons; /* a bit for each that has kept this program from being recorded */
};

static inline uint64_t file_stamp(long size, long seconds, long nanoseconds) {
    return ((uint64_t)size << 32) + (uint64_t)seconds * 1000000000 + (uint64_t)nanoseconds;
}

struct recording {
    /* The command sets these before any process starts. */
    uint64_t magic;
    uint64_t ns_per_cycle;  /* times 2^32 */
    uint64_t shortest_wait; /* in cycles */
    bool has_no_ring;

    uint64_t threads;
    uint64_t lost_calls;
    uint32_t path_bytes;
    uint64_t owners[RECORDING_BLOCKS];
    struct recorded_module modules[RECORDING_MODULES];
    char paths[RECORDING_PATH_BYTES];
    struct tally_block blocks[RECORDING_BLOCKS] __attribute__((aligned(4096)));
};
