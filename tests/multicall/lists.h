/* One list that a case builds and runs. With REFERENCE set in the environment it runs as plain
 * calls, which shows that what the case expects is what the kernel does. */
#pragma once

#include "gate/cases.h"

#include <fcntl.h>
#include <ferry/multicall.h>
#include <unistd.h>

#define MOST_CALLS 2048
#define DATA_BYTES (1 << 20)
#define BAD_POINTER ((char *)8)

extern struct ferry_call calls[MOST_CALLS];
extern int call_count;

/* Bytes without a pattern, followed by a page that is not accessible. */
extern char *data;

#define ADD(name, ...) ADD_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0)
#define ADD_PADDED(number, a0, a1, a2, a3, ...) \
    add_call(number, (long)(a0), (long)(a1), (long)(a2), (long)(a3))
struct ferry_call *add_call(long number, long a0, long a1, long a2, long a3);

/* Writes of consecutive pieces from the start of `data`. */
void add_writes(int fd, int count, long length);

void add_copy_loop(int from, int to, char *buffer, long length);

/* The next call that is added starts a new list. A trace shows the run between two sched_yields. */
long run_list(unsigned flags);

#define EXPECT_RESULTS(...)                              \
    do {                                                 \
        const long expected[] = {__VA_ARGS__};           \
        for (int at = 0; at < COUNT_OF(expected); at++)  \
            CHECK_EQUAL(calls[at].result, expected[at]); \
    } while (0)

/* A file without a name in the current folder, which holds the start of `data`, at offset 0. */
int new_file(long size, int flags);
long offset_of(int fd);

/* That the start of `data` is all that the file holds, or is what the descriptor gives next. */
void expect_file(int fd, long size);
void expect_input(int fd, long size);

void limit_file_size(long size);

/* Of SIGPIPE or SIGXFSZ, since the last time. */
int take_signals(int signal);
