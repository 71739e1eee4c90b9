/* Mappings of kept files: the program's, which outlive its munmap, and Ferry's own. */
#pragma once

#include "fuse/files/cache.h"

/* Read without the lock. */
extern unsigned mappings_kept;

/* Without the lock: an mmap of `file`, which the call names by its kept descriptor. */
long mappings_map(struct file *file, const struct call *call);

/* Without the lock, before any other call that may bear on a mapping. True if it is an munmap that
 * need not be made. */
bool mappings_before(const struct call *call);

/* The child will have those that are in use, and their open files. */
void mappings_before_fork(void);

/* Makes `file->view`, if that is allowed. */
void mappings_make_view(struct file *file);

void mappings_drop(struct file *file);
