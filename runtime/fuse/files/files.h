/* Saves repeated look-ups of unchanged files. All of these take files_lock themselves. */
#pragma once

#include "base/call.h"

/* Only a server keeps files: it has accepted a connection. */
extern bool files_wanted;

/* Makes a call that cannot be saved. An ordinary path is known not to lead through /proc. */
typedef long plain_look_up(const struct call *call, bool is_ordinary);

/* open, openat, stat, lstat and newfstatat. */
long files_look_up(const struct call *call, plain_look_up *plainly);

/* pread, for a kept descriptor that is in use. */
long files_read(int kept, char *to, size_t size, long position);

/* After any other call that names a path or lists a directory. */
void files_after_path_call(void);

void files_changed_directory(void);

/* For good, because the program could tell that a file stays open, or that an open is skipped. */
void files_refuse_opens(bool for_lock);

/* The program replaces a descriptor that Ferry could not close. */
void files_abandon(int fd);

/* For good, because the program's threads may not all be allowed the same files. */
void files_refuse_all(void);

/* Drops every entry and its memory. If `number` is not 0, the program has come that far. */
void files_make_room(int number);

/* Gives everything back. With `closing_rings`, down to the last descriptor. */
void files_clear(bool closing_rings);

/* The helper's review. True while anything is kept. */
bool files_review(void);

/* The lock is held from the first to one of the other two. */
void files_before_fork(void);
void files_after_fork(void);
void files_forked(void);

void files_thread_end(void);
