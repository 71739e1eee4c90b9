/* Each case is run by name in an empty folder. It must pass in a plain build too. */
#pragma once

#include "support/check.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define APART __attribute__((noinline))

#define CASE(name)                                                   \
    static void name(void);                                          \
    __attribute__((constructor)) static void register_##name(void) { \
        case_register(#name, name);                                  \
    }                                                                \
    static void name(void)

void case_register(const char *name, void (*run)(void));

/* Vectored and positioned calls so far. A plain build makes none. */
extern _Atomic long merged_calls;

/* Runs after each vectored call, when the plan's results have yet to be taken. */
extern void (*after_merged_call)(void);

int new_file(int flags);
long file_size(int fd);
