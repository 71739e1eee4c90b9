/*
 * What Ferry keeps about paths that the program looks up again and again. It keeps descriptors and
 * mappings, never a file's bytes or status: a store through a mapping changes both, and no event
 * tells of it.
 *
 * files_lock guards everything in this folder, except where a header says otherwise.
 */
#pragma once

#include "base/lock.h"
#include "fuse/files/lookup.h"

#include <time.h>

#define MOST_FILES 4096

enum trust {
    TRUST_NONE,    /* nothing is kept; the entry only saves trying again */
    TRUST_WATCHES, /* any change to the path raises an event */
    TRUST_STAT,    /* each use needs a stat */
};

struct file_identity {
    uint64_t device;
    uint64_t inode;
    struct timespec changed;
};

struct file {
    uint32_t serial; /* tells the tenants of this entry apart; 0 once it is dropped */
    uint16_t next;   /* in its bucket or the free list; entries count from 1 */
    uint8_t trust;
    uint8_t idle_reviews;
    uint32_t checked; /* files_doubt when a stat last confirmed it */
    int fd;           /* hidden, or -1 */
    int mapped;       /* mappings of the program's that may still hold `fd`'s open file */
    int users;        /* loans and calls under way, which keep `fd` and `view` alive */
    bool lent;        /* `fd` stands behind a number of the program's */
    bool given;       /* `fd` has become the program's, and goes with its last user */
    bool missing;     /* the path gives ENOENT */
    bool moved;       /* the offset of `fd` may not be 0 */
    uint8_t reads;
    const char *view; /* Ferry's own mapping of the whole file, or NULL */
    size_t view_bytes;
    int directory_watch;           /* for an entry that remembers a directory of some path */
    struct file_identity identity; /* of `fd`, or a directory's device */
    struct lookup lookup;
};

extern struct lock files_lock;
extern unsigned files_in_cache;

/* What look-ups have saved, less what keeping has cost, in units of about one system call. */
extern int files_credit;

/* The program has had numbers up to here, so kept descriptors stay above. */
extern int cache_least_number;

/* There was no number for the last descriptor. */
extern bool cache_is_crowded;

/* Closing a descriptor would drop the program's POSIX locks on its file. So one that another thread
 * was using when the first lock was taken stays open. */
extern bool cache_closes_nothing;

/* A hidden copy, or -1. */
int cache_keep_descriptor(int fd);

struct file *cache_find(const struct lookup *lookup);

/*
 * A change takes effect a moment before its event is queued, and a real call of the program's can
 * see it in between. So after such a call an entry is confirmed by a stat before it is used again.
 * Raising this doubts all entries, without the lock; the function doubts those with one path.
 */
extern uint32_t files_doubt;
void cache_doubt_path(const struct lookup *lookup);

/* NULL if the cache is full. */
struct file *cache_add(const struct lookup *lookup);

/* The entry owns this watch on a regular file from now on. */
void cache_set_watch(struct file *file, int watch);
int cache_watch(const struct file *file);

void cache_drop(struct file *file);

/* Drops the entries that own a watch. False if there are none. */
bool cache_drop_watchers(int watch);

void cache_drop_idle(unsigned reviews);
void cache_drop_all(void);

/* In a forked child, which lacks the threads that were using entries. */
void cache_forget_users(void);

/* After the last user has left. */
void cache_release(struct file *file);

/* Gives the memory back, if the cache is empty. */
void cache_trim(void);
