/*
 * Follows calls that were made natively, and says what `ferry run` would have saved on each. It
 * decides by the rules in this folder, as fuse does, and only keeps the books itself. The profiler
 * feeds it live calls, and `ferry report` those of an strace log.
 *
 * Zeroed memory is a valid start for each struct. Threads may share a `struct forecast` without a
 * lock: a race can only spoil the estimate.
 */
#pragma once

#include "rules/history.h"
#include "rules/labels.h"
#include "rules/load.h"
#include "rules/sightings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A descriptor. Whoever learns its kind from elsewhere (fstat, strace -y) may set that. */
struct seen_file {
    uint8_t kind; /* enum file_kind */
    uint8_t nodelay;
    bool nonblocking;
    bool corked;
    bool cork_dropped;
    bool moved;
    bool has_view;
    bool is_repeated; /* its path is */
    uint16_t lent_at; /* the term in which a kept file was lent for it, or 0 */
    uint16_t path;    /* that file's */
    bool registered;  /* in an epoll set, for these: */
    uint32_t events;
    uint32_t generation; /* a connection is holdable while this is one above the process's */
};

struct seen_path {
    uint16_t lent_at;
    bool has_descriptor : 1;
    bool has_mapping : 1;
    bool is_mapped : 1; /* by the program */
    bool is_doubted : 1;
};

/* A process. A forked child starts with a new one, and a copy of the parent's descriptors. */
struct forecast {
    /* The caller sets this. It gives NULL for a number that it does not follow. */
    struct seen_file *(*find)(struct forecast *, int fd);
    bool threaded;       /* the caller sets this too, from the second thread on */
    bool checks_by_call; /* ...and this, where a look-up costs a call to check for changes */
    bool serves;
    int loans;
    uint32_t recalls; /* each ends a term */
    int spare;        /* one more than the number that a stand-in still holds, or 0 */
    int holes;        /* free numbers below that */
    uint32_t generation;
    long busy_until;
    struct load load;
    long carriers_until;
    struct load carrier_load;
    const void *last_waiter;
    struct sightings sightings;
    struct seen_path paths[RECENT_PATHS];
};

struct forecast_thread {
    struct history history;
    const struct seen_file *held; /* the connection whose output would be held */
    bool holds_bytes;
    bool answered;        /* the current call would end at a kept file */
    bool repeated_lookup; /* it is a look-up of a path that would be kept */
    bool has_loan;
    bool has_served;
    const struct seen_file *drained;
    const struct seen_file *rewatched; /* its change of registration would be put off... */
    uint32_t events_before;            /* ...and the kernel would still have these */
    uint64_t mapping;                  /* the last one that would be kept */
    uint16_t mapped_path;
    long carried_mapping;
};

/* A call that has returned. */
struct observation {
    long number;
    long arg[6];   /* no pointer is followed, but one that is given must not be 0 */
    long result;   /* or a negative errno */
    long value;    /* behind the pointer: the int of setsockopt or FIONBIO, the events of epoll_ctl,
                      or the flags of clone3 */
    uint64_t path; /* a hash of the path of an open or stat; 0 if that is empty or too long, or
                      relative to a descriptor */
    long now;      /* in nanoseconds. If it never advances, the load counts as heavy. */
};

struct verdict {
    int saved; /* kernel entries, which may be negative */
    int saved_with_threads;
    enum detail detail; /* of the call */
    bool borrows;       /* --threads would take it as a reason to run the thread on a carrier */
};

/* Which argument is the descriptor that the call is about, or -1. For a call with a path it is -1,
 * unless `names_path` is false, as for glibc's fstat. */
int subject_argument(long number, bool names_path);

enum file_kind kind_of_mode(unsigned mode);
enum file_kind socket_kind(int domain, int type);

/* Whether the result counts bytes. */
bool moves_bytes(long number);

/* Whether a call that took long has probably slept, and not computed. */
bool may_sleep(long number, enum file_kind kind);

/* Also keeps the kinds of descriptors right across accept, socket, dup, close and so on. After an
 * open the kind is unknown. `subject` may be NULL. */
struct verdict forecast_call(struct forecast *process, struct forecast_thread *thread,
                             struct seen_file *subject, const struct observation *seen);

#ifdef __cplusplus
}
#endif
