/* Keeps every executable mapping behind the gate, or stops Ferry from relying on that. */
#pragma once

#include "control/reasons.h"
#include "frame.h"

#include <linux/limits.h>

/* The files that the loader needs to preload Ferry. */
extern char preload_path[PATH_MAX];
extern const char *decoder_path;

/* Patches what is loaded at start-up. */
enum reason modules_start(void);

/* mmap, munmap, mremap, mprotect, pkey_mprotect, madvise and shmat. */
long modules_call(const struct gate_frame *frame);
