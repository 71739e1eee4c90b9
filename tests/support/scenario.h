/*
 * A scenario is a server, which may run under Ferry, and its peer, which never does. driver.py
 * starts both from one program, in an empty folder: PROGRAM server|peer SCENARIO.
 * Each side's function is called after a warm-up, with the two connections that it used.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct stage {
    int listener; /* the server's only */
    int connection;
    int other;
    int variant;
    bool narrow;
    char **script; /* the arguments that follow the scenario's name */
};

struct scenario {
    const char *name;
    void (*server)(struct stage *);
    void (*peer)(struct stage *);
    int variant;
    bool narrow;   /* small socket buffers */
    bool in_child; /* for a server that ends: its parent keeps the counters readable */
    int killed_by; /* the signal that must end that child; otherwise it must exit with 0 */
    struct scenario *next;
};

/* SCENARIO(name, server, peer, .field = value...) */
#define SCENARIO(title, server_side, ...)                                  \
    __attribute__((constructor)) static void register_##title(void) {      \
        static struct scenario scenario = {                                \
            .name = #title, .server = (server_side), .peer = __VA_ARGS__}; \
        scenario_register(&scenario);                                      \
    }

/* SOLO_SCENARIO(name) { the server's code }, for one that needs only the warm-up from its peer. */
#define SOLO_SCENARIO(title)                \
    static void title(struct stage *stage); \
    SCENARIO(title, title, stand_by)        \
    static void title(__attribute__((unused)) struct stage *stage)

void scenario_register(struct scenario *scenario);

/* Lets the driver read Ferry's counters, so that it can tell what was held before and after. */
void checkpoint(void);

/* Lets the test act on the live process, whose other threads go on meanwhile. */
void await_visit(void);

/* Waits for a child, which must die of the signal, or exit with 0 if that is 0. */
void expect_child_end(pid_t child, int killed_by);

/* A peer that does nothing. */
void stand_by(struct stage *stage);
