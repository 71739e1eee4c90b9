/* A path as a call names it. */
#pragma once

#include "base/call.h"
#include "rules/lookups.h"

#include <fcntl.h>

#define PATH_WORDS ((LONGEST_KEPT_PATH + 1) / 8)

struct lookup {
    uint64_t hash;      /* of the path alone */
    uint32_t flags;     /* of the open; O_PATH for a stat */
    uint32_t directory; /* for a relative path, which working directory; else 0 */
    uint16_t words;
    uint16_t lane; /* an entry is lent to one open at a time, so threads may need several */
    union {
        char path[8 * PATH_WORDS];
        uint64_t path_words[PATH_WORDS]; /* the last one is padded with zeroes */
    };
};

/* Raised by each chdir. */
extern uint32_t working_directory;

/* `path` may be the program's. False if it is unreadable, empty or too long. */
bool lookup_make(struct lookup *lookup, const char *path, uint32_t flags);

bool lookup_equal(const struct lookup *a, const struct lookup *b);

/* Whether a call of the *at family is about its descriptor alone. */
static inline bool names_no_path(long path, long flags) {
    char first = 0;
    return (flags & AT_EMPTY_PATH) && FETCH(first, path) && !first;
}

bool is_security_label(const char *path);

/* This is how a thread puts itself under a security module's rules. */
static inline bool opens_security_label(const struct call *call) {
    bool at = call->number == SYS_openat;
    return (at || call->number == SYS_open) && (call->arg[at + 1] & O_ACCMODE) != O_RDONLY &&
           is_security_label((const char *)call->arg[at]);
}
