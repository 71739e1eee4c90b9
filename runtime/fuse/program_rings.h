/*
 * What a program puts in an io_uring of its own never passes the gate. So Ferry reads it just
 * before the kernel does. Transfers on regular files, as a database makes them, bear on nothing
 * that Ferry holds or keeps. At anything else it stops for good.
 */
#pragma once

#include "base/call.h"

/* io_uring_setup and io_uring_enter. False if Ferry must stop first. */
bool program_rings_allow(const struct call *call);

/* After an io_uring_setup, or an mmap of a file, that has succeeded. */
void program_rings_note(const struct call *call, long result);
