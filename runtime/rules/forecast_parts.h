/* The forecast's sets of books. Each returns the kernel entries that a call would save. */
#pragma once

#include "calls/calls.h"
#include "rules/controls.h"
#include "rules/forecast.h"

int forecast_files(struct forecast *process, struct forecast_thread *thread,
                   struct seen_file *subject, const struct observation *seen);
int forecast_sockets(struct forecast *process, struct forecast_thread *thread,
                     struct seen_file *subject, const struct observation *seen);

/* In place of forecast_files, for a thread on a carrier. */
int forecast_carried(const struct forecast *process, struct forecast_thread *thread,
                     const struct seen_file *subject, const struct observation *seen);

/* Whether the call is a reason to borrow its thread. Enough of those start the carriers. */
bool forecast_borrows(struct forecast *process, struct forecast_thread *thread,
                      const struct seen_file *subject, const struct observation *seen,
                      enum detail detail);

/* Counts a chance to save a call, and says whether the helper thread would be there for it. */
bool forecast_is_busy(struct forecast *process, long now);

/* What reading a small sendfile's bytes would cost. */
int forecast_file_read(struct forecast *process, int fd);

static inline const struct call *observed_call(const struct observation *seen) {
    _Static_assert(offsetof(struct observation, arg) == offsetof(struct call, arg), "it starts so");
    return (const struct call *)seen;
}

static inline bool is_connection(const struct seen_file *file) {
    return file && file->kind == FILE_KIND_connection;
}
