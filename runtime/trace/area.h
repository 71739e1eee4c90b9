/* This process's view of the memory that it shares with `ferry profile`. */
#pragma once

#include "control/recording.h"

extern struct recording *recording;

/* Whether the address space is so limited that the recorder must make do with little. */
bool area_is_cramped(void);

/* False if the profiler has gone. */
bool area_attach(const char *path);

/* The number of the module with this path, or 0 if there is no room. */
unsigned area_module(const char *path, uint64_t stamp);

/* The index of a zeroed block, or -1. */
int area_claim_block(uint64_t owner);
