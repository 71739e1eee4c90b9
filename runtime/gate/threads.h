/* The start and end of threads and processes. */
#pragma once

#include "frame.h"

/* At a thread's first call. */
void thread_begin(const struct call *call);

int threads_running(void);

/* exit and exit_group. Returns only if a signal came first. */
long thread_exit(const struct call *call);

/* clone, clone3, fork and vfork; then in the parent and in the child. */
long clone_begin(struct gate_frame *frame);
long clone_finish(struct gate_frame *frame);

/* One piece of memory for exec. After a vforked child's exec, its parent frees it. */
void *scratch_map(size_t size);
void scratch_free(void);
