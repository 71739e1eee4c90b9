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
    int fd;       /* hidden, or -1 */
    int users;    /* loans and calls under way, which keep `fd` and `view` alive */
    bool lent;    /* `fd` stands behind a number of the program's */
    bool given;   /* `fd` has become the program's, and goes with its last user */
    bool missing; /* the path gives ENOENT */
    bool moved;   /* the offset of `fd` may not be 0 */
    uint8_t reads;
    const char *view; /* Ferry's own mapping of the whole file, or NULL */
    size_t view_bytes;
    int directory_watch;           /* for an entry that remembers a directory of some path */
    struct file_identity identity; /* for TRUST_STAT, and a directory's device */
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

/* A hidden copy, or -1. */
int cache_keep_descriptor(int fd);

struct file *cache_find(const struct lookup *lookup);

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

/* After the last user has left. */
void cache_release(struct file *file);

/* Gives the memory back, if the cache is empty. */
void cache_trim(void);
