/* Posting calls in one line. */
#pragma once

#include <ferry/async.h>

/* FILL(SYS_write, file, (long)"text", 4) takes an entry and fills it in. POST submits it too, and
 * POST_AND_COLLECT gives its result. */
#define FILL(...) fill_entry((const long[7]){__VA_ARGS__})
#define POST(...) submit_entry(FILL(__VA_ARGS__))
#define POST_AND_COLLECT(...) collect_entry(POST(__VA_ARGS__))

struct ferry_entry *fill_entry(const long *number_and_arguments);
struct ferry_entry *submit_entry(struct ferry_entry *entry);

/* Fails if the call is not done in good time. */
long collect_entry(struct ferry_entry *entry);

/* A read of an empty pipe. */
struct blocked_call {
    struct ferry_entry *entry;
    int pipe[2];
    char byte;
};

void block_call(struct blocked_call *call);
void release_call(struct blocked_call *call);
void collect_released_call(struct blocked_call *call);

/* Posts and collects that many empty calls, many at a time. */
void post_load(int calls);

int count_syscall_threads(void);
