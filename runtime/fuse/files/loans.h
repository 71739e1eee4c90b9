/*
 * An open that is saved must still return the lowest free number. The kernel holds that number with
 * a *stand-in*, and calls that name it go to the kept descriptor: the file is *lent*. After the
 * program's close, the stand-in stays as the *spare* for the next loan, which can have it if no
 * lower number is free. Whatever else could tell the difference first *recalls* the loan, which
 * moves the kept descriptor to the program's number for good.
 *
 * The kernel refuses that once another process has lowered RLIMIT_NOFILE below the number. The loan
 * is then *stranded*: it goes on until it is closed, or until a later recall succeeds.
 */
#pragma once

#include "fuse/files/cache.h"

/* With the lock: the number, or -1. */
int loans_lend(struct file *file);

/* With the lock: keeps the descriptor that the program has just opened, and lends it back. */
void loans_adopt(struct file *file, int fd);

/* With the lock. */
void loans_recall_locked(void);
void loans_close_stand_in(void);
void loans_review_limit(void);

/* The rest take the lock themselves. */

/* A call whose argument `argument` is a lent number. `route` makes a call as Ferry otherwise would.
 */
long loans_call(const struct call *call, int argument, long (*route)(const struct call *));

void loans_recall_all(void);
void loans_recall_own(void); /* those that this thread has opened */
void loans_release_spare(void);

/* Makes a call that creates one descriptor. The spare stays if a lower number is free. */
long loans_make_way(const struct call *call, long (*route)(const struct call *));

/* The program has closed `fd`. */
void loans_note_closed(int fd);
