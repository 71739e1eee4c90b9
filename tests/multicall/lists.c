#include "lists.h"

#include "reference.h"
#include "support/random.h"
#include "support/sockets.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

struct ferry_call calls[MOST_CALLS];
int call_count;
char *data;
static char contents[DATA_BYTES + 1];
static atomic_int arrived[NSIG];

static void count_signal(int signal, siginfo_t *info, void *context) {
    (void)info, (void)context;
    arrived[signal]++;
}

__attribute__((constructor)) static void set_up(void) {
    data = mmap(NULL, DATA_BYTES + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(mprotect(data, DATA_BYTES, PROT_READ | PROT_WRITE));
    for (int i = 0; i < DATA_BYTES; i++)
        data[i] = (char)random_below(256);
    handle(SIGPIPE, count_signal, 0);
    handle(SIGXFSZ, count_signal, 0);
    handle(SIGALRM, count_signal, 0);
}

int take_signals(int signal) {
    return atomic_exchange(&arrived[signal], 0);
}

struct ferry_call *add_call(long number, long a0, long a1, long a2, long a3) {
    CHECK(call_count < MOST_CALLS);
    calls[call_count] = (struct ferry_call){number, {a0, a1, a2, a3}, .result = 77, .total = 77};
    return &calls[call_count++];
}

void add_writes(int fd, int count, long length) {
    for (int i = 0; i < count; i++)
        ADD(write, fd, data + i * length, length);
}

void add_copy_loop(int from, int to, char *buffer, long length) {
    ADD(read, from, buffer, length)->flags = FERRY_STOP_ON_ZERO;
    ADD(write, to, buffer, 0)->flags = FERRY_FROM_RESULT(2) | FERRY_STOP_ON_SHORT;
}

long run_list(unsigned flags) {
    bool plainly = getenv("REFERENCE");
    sched_yield();
    long result = (plainly ? reference_multicall : ferry_multicall)(calls, call_count, flags);
    sched_yield();
    call_count = 0;
    return result;
}

int new_file(long size, int flags) {
    char name[] = "file-XXXXXX";
    int fd = MUST(mkostemp(name, flags));
    MUST(unlink(name));
    CHECK_EQUAL(write(fd, data, size), size);
    MUST(lseek(fd, 0, SEEK_SET));
    return fd;
}

long offset_of(int fd) {
    return lseek(fd, 0, SEEK_CUR);
}

void expect_file(int fd, long size) {
    CHECK_EQUAL(pread(fd, contents, sizeof contents, 0), size);
    CHECK(memcmp(contents, data, size) == 0);
}

void expect_input(int fd, long size) {
    read_exactly(fd, contents, size);
    CHECK(memcmp(contents, data, size) == 0);
}

void limit_file_size(long size) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_FSIZE, &limit));
    limit.rlim_cur = size < 0 ? limit.rlim_max : (rlim_t)size;
    MUST(setrlimit(RLIMIT_FSIZE, &limit));
}
