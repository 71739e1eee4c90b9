/* The data structures. Each operation takes one random word, and needs the others shut out. */
#pragma once

#include <ferry/delegate.h>

extern const char *const structure_names[];
extern const ferry_delegate_function structure_operations[];

/* So far, on any of them. */
long structures_count_operations(void);
