/* Reads Ferry's settings from the environment, and carries them and Ferry itself across exec. */
#pragma once

#include <stdbool.h>

/* False if a setting is invalid. That must not end the program: a server hands its settings on to
 * whatever version of Ferry is installed by then. */
bool environment_read(char **environment);

/* Blanks Ferry out of LD_PRELOAD, for a process whose exec it will not see. Some programs would
 * break if it were preloaded, and a new sandbox may forbid the loader to read it. */
void environment_withdraw(char *const *environment);

enum welcome {
    WELCOME_FULL,  /* Ferry is added if it is missing */
    WELCOME_INERT, /* the program ignores LD_PRELOAD, or could not hide an addition */
    WELCOME_NONE,  /* preloading would break the program, or print a complaint */
};

/* The environment for a new program: `given`, or a copy in the thread's scratch memory. */
char *const *environment_for(char *const *given, enum welcome welcome);
