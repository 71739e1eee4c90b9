/* Keeps every executable mapping behind the gate, or stops Ferry from relying on that. */
#pragma once

#include "control/reasons.h"
#include "frame.h"

/* Patches what is loaded at start-up. */
enum reason modules_start(void);

/* mmap, munmap, mremap, mprotect, pkey_mprotect, madvise and shmat. */
long modules_call(const struct gate_frame *frame);
