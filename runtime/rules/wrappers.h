/* The libraries that make calls on a program's behalf. A call's site is the first outside them. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

bool module_is_wrapper(const char *path);

#ifdef __cplusplus
}
#endif
