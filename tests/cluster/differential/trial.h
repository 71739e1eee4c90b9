/* Runs one function in a process of its own, on fresh descriptors. */
#pragma once

#include "interposer.h"
#include "program.h"

#define MOST_RECEIVED (16L << 20)

#define SETTINGS(X)  \
    X(WRITE_ONLY)    \
    X(READ_WRITE)    \
    X(APPEND)        \
    X(SAME_FILE)     \
    X(DUPLICATE)     \
    X(REUSED_NUMBER) \
    X(PIPE)          \
    X(STREAM)        \
    X(DATAGRAMS) X(DEVICE_FULL) X(SIZE_LIMIT) X(CLOSED_PIPE) X(CLOSED_STREAM) X(FULL_STREAM)
#define AS_IS(name) name,
enum setting { SETTINGS(AS_IS) SETTING_COUNT };

#define OBSERVATIONS(X) \
    X(STATUS)           \
    X(RESULTS)          \
    X(SENT)             \
    X(SIGNALS) X(MEMORY) X(IN_OFFSET) X(OUT_OFFSET) X(UNFLUSHED) X(BOUNDARIES) X(SIZE) X(BYTES)
enum observation { OBSERVATIONS(AS_IS) OBSERVATION_COUNT };

/* In memory that is shared with the process. */
struct outcome {
    unsigned long seen[OBSERVATION_COUNT];
    struct traffic traffic;
    char received[MOST_RECEIVED];
};

/* The files are made in the working folder. */
void prepare_trials(void);
struct outcome *new_outcome(void);
void run_trial(const struct function *function, enum setting setting, struct fault fault,
               struct outcome *outcome);
