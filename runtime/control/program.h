/* What a program's file tells about whether Ferry can run in it. */
#pragma once

#include "control/reasons.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Follows `#!` lines. A file that cannot be read or understood gives REASON_none, which leaves
 * the verdict to exec. `directory` and `path` are as for openat; "" means `directory` itself. */
enum reason program_obstacle(int directory, const char *path);

#ifdef __cplusplus
}
#endif
