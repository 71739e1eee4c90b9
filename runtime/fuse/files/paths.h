/* Watches everything that decides where a path leads, and drops what a change makes stale. */
#pragma once

#include "fuse/files/cache.h"

/* Sets the entry's trust, having watched each directory and link on the way, and the file. */
void paths_watch(struct file *file);

/* From now on a write to the entry's file, or a change of its size, drops it too. */
bool paths_watch_contents(const struct file *file);

/* Applies the changes that have happened so far. */
void paths_catch_up(void);

/* Drops every entry and watch. */
void paths_forget_all(void);

/* Whether nothing but this kernel can change the files of a descriptor's file system. */
bool paths_is_local(int fd);
