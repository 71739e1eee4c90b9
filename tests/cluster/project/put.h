#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both give 0 for success. */
int put(int fd, const void *bytes, size_t size);
int copy(int from, int to);

#ifdef __cplusplus
}
#endif
