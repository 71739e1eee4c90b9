/* Finds the place in the program that a system call is made for. */
#pragma once

#include "frames.h"
#include "trace/area.h"
#include "trace/map.h"

/* What is known of a return address. */
struct step {
    union node_key site;
    struct frame_rule rule;
    bool in_wrapper;
    bool in_loader;
    uint32_t visits;
};

/* One thread's memory of those. */
struct steps {
    struct map map;
    uint32_t unloads;
};

/* Raised when a library may have gone, and another may come to its addresses. */
extern uint32_t sites_unloads;

extern unsigned program_module;

void sites_start(void);

/* The module with this path, which may be relative. */
unsigned sites_module(const char *path);

union node_key sites_walk(struct steps *steps, const struct origin *origin, long number);

/* Sets only the module and the address. `visits` may be left as it is. */
static ALWAYS_INLINE union node_key sites_find(struct steps *steps, const struct origin *origin,
                                               long number, uint32_t *visits) {
    struct step *step = map_find(&steps->map, origin->address);
    struct origin caller = *origin;
    if (LIKELY(step && step->in_wrapper && !step->in_loader &&
               steps->unloads == LOAD(sites_unloads) && frame_leave(&caller, step->rule, true))) {
        step = map_find(&steps->map, caller.address);
        if (LIKELY(step && !step->in_wrapper)) {
            *visits = ++step->visits;
            return step->site;
        }
    }
    return sites_walk(steps, origin, number);
}
