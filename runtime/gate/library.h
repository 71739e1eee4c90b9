/* Ferry's own file, which may be removed while the process runs. */
#pragma once

#include <linux/limits.h>
#include <stdbool.h>

/* The files that the loader needs to preload Ferry. */
extern char preload_path[PATH_MAX];
extern const char *decoder_path;

/* Whether a program that starts now could load it. */
bool library_is_in_reach(void);
