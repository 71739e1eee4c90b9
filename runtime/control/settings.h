/* The options of `ferry run`, which reach the runtime as environment variables. */
#pragma once

#include "control/cores.h"

#include <stdbool.h>
#include <stdint.h>

/* X(option, variable, argument, help). Those without help are not options of the command.
 * Those without an argument are flags, which set their variable to 1. */
#define FERRY_SETTINGS(X)                                                                       \
    X(threads, "FERRY_THREADS", "", "Run busy threads as user-level threads, on carriers")      \
    X(carriers, "FERRY_CARRIERS", "N", "With --threads: how many, in place of one per core")    \
    X(engine, "FERRY_ENGINE", "auto|direct|ring|polled", "How held output reaches the kernel")  \
    X(syscall_cores, "FERRY_SYSCALL_CORES", "LIST",                                             \
      "The cores of the system call threads, such as 2,4-7")                                    \
    X(disable, "FERRY_DISABLE", "NAME[,NAME...]", "Turn optimisations off")                     \
    X(log, "FERRY_LOG", "FILE", "Append decisions and deferred errors to FILE, never payloads") \
    X(start, "FERRY_START", "on|off", "With off, accelerate nothing until `ferry on`")          \
    X(recording, "FERRY_RECORDING", "FILE", "")                                                 \
    X(test_eager, "FERRY_TEST_EAGER", "0|1", "")                                                \
    X(test_borrow, "FERRY_TEST_BORROW", "0|1", "")                                              \
    X(test_counters, "FERRY_TEST_COUNTERS", "FILE", "")                                         \
    X(test_faults, "FERRY_TEST_FAULTS", "SEED", "")

/* X(name, help) */
#define FERRY_OPTIMISATIONS(X)                                                              \
    X(join, "Join neighbouring sends on a socket into one")                                 \
    X(cork, "Drop a cork and its uncork")                                                   \
    X(sendfile, "Read a small sendfile's bytes into the send before it")                    \
    X(batch, "Send the replies of one turn together, with the ring in one crossing")        \
    X(shortcut, "On a stream socket, make read, write and a small writev as recv or send")  \
    X(lookups, "Keep descriptors and mappings of files that are looked up again and again") \
    X(input, "Skip a read or accept that would find nothing")                               \
    X(control, "Drop a setsockopt, fcntl or epoll_ctl that changes nothing")

enum setting {
#define X(option, variable, argument, help) SETTING_##option,
    FERRY_SETTINGS(X)
#undef X
        SETTING_COUNT
};

enum optimisation {
#define X(name, help) OPTIMISATION_##name,
    FERRY_OPTIMISATIONS(X)
#undef X
        OPTIMISATION_COUNT
};

enum engine { ENGINE_AUTO, ENGINE_DIRECT, ENGINE_RING, ENGINE_POLLED, ENGINE_COUNT };

#define MOST_CARRIERS 256

struct settings {
    bool threads;
    uint64_t carriers; /* 0 for one per core */
    enum engine engine;
    struct cores syscall_cores; /* none, unless they are given */
    uint32_t disabled;          /* a bit for each enum optimisation */
    const char *log;
    const char *recording; /* the memory of `ferry profile` */
    bool start_off;
    bool test_eager;           /* hold whatever may be held, whether or not it pays */
    bool test_borrow;          /* put every thread on a carrier after each call */
    uint64_t test_faults;      /* if not 0, seeds faults in flushes and an overestimate of room */
    const char *test_counters; /* a file of the size of struct family, to count in */
};

#ifdef __cplusplus
extern "C" {
#endif

extern const char *const setting_variables[SETTING_COUNT];
extern const char *const engine_names[ENGINE_COUNT];

/* Returns NULL, or what the value should have been ("on or off"). An empty value
 * leaves the default. `value` must outlive `settings`. */
const char *settings_parse(struct settings *settings, enum setting setting, const char *value);

#ifdef __cplusplus
}
#endif
