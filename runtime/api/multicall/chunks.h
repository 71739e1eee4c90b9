/* Many rounds of a copy loop at once. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#define FEWEST_ROUNDS 8     /* that must be saved to pay for the rest of the probes */
#define LARGEST_CHUNK 32768 /* with a larger buffer, the loop is as fast as the kernel's own */

typedef __typeof__(copy_file_range) range_copier;

bool can_copy(int from, const struct statx *source, int to);

/* Returns the bytes of whole chunks that it copied. Part of one is left to be copied again. */
long copy_chunks(range_copier *copy, int from, int to, long bytes, long chunk);
