/* What the scenarios of segments share. Each also runs natively, where nothing is recorded. */
#pragma once

#include "support/check.h"

#include <ferry/batch.h>
#include <stdbool.h>

#define FLUSH() CHECK_EQUAL(ferry_batch_flush(), 0)

bool is_under_ferry(void);

/* A file whose mapping shows what has run, without a system call that would run the rest. */
struct window {
    int file;
    const char *view;
};

struct window window_open(const char *name);
void expect_view(const struct window *window, const char *natively, const char *under_ferry);

/* Natively a call gives its own error. Under Ferry it reports success, and the flush the error. */
void expect_recorded_failure(long result, int error);
void expect_flush_error(int error);
