#include "trial.h"

#include "support/check.h"

#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define INPUT_BYTES 70001
#define SECONDS_TO_HANG 10

static char input[INPUT_BYTES];
static struct world world;
static struct outcome *current;
static rlim_t size_limit;
static int peer = -1;
static bool keeps_boundaries;

unsigned long digest(unsigned long hash, __attribute__((noescape)) const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof hash) {
        unsigned long word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash ^ word ^ hash >> 29) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

void escape(__attribute__((unused)) void *bytes) {}

static void *map(size_t size, int protection, int sharing) {
    void *pages = mmap(NULL, size, protection, sharing | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

struct outcome *new_outcome(void) {
    return map(sizeof(struct outcome), PROT_READ | PROT_WRITE, MAP_SHARED);
}

static int open_file(const char *name, int flags) {
    return MUST(open(name, flags | O_CREAT, 0600));
}

static int fill(int fd, size_t size) {
    CHECK_EQUAL(syscall(SYS_write, fd, input, size), size);
    return fd;
}

void prepare_trials(void) {
    static char heap[HEAP_BYTES];
    static struct record records[RECORDS];
    for (int i = 0; i < INPUT_BYTES; i++)
        input[i] = (char)(i % 97 ? rand() : 0);
    for (int i = 0; i < HEAP_BYTES - 1; i++)
        heap[i] = input[(i + 500) % INPUT_BYTES];
    for (int i = 0; i < RECORDS; i++)
        records[i] = (struct record){heap + rand() % 20000, rand() % 9 ? rand() % 900 : 0,
                                     i < 100 ? &records[i + 1] : NULL, rand() % 400};
    world = (struct world){.heap = heap,
                           .records = records,
                           .unreadable = map(4096, PROT_NONE, MAP_PRIVATE),
                           .kernel_address = (char *)-4096L,
                           .huge = 1UL << 63};
    /* Also at the end of one of stdio's buffers. */
    size_limit = rand() % 2 ? 4096 * (1 + rand() % 4) : rand() % 22000;
    close(fill(open_file("in", O_WRONLY | O_TRUNC), INPUT_BYTES));
}

static void receive(int fd) {
    int error = errno;
    unsigned long *seen = current->seen;
    long size;
    while ((size = syscall(SYS_read, fd, current->received + seen[SIZE],
                           MOST_RECEIVED - seen[SIZE])) >= !keeps_boundaries) {
        seen[SIZE] += size;
        if (keeps_boundaries)
            seen[BOUNDARIES] = digest(seen[BOUNDARIES] + 1, &size, sizeof size);
    }
    errno = error;
}

static void let_peer_read(void) {
    if (peer >= 0)
        receive(peer);
}

/* A type of 0 is a pipe. */
static int open_channel(int type) {
    int ends[2];
    MUST(type ? socketpair(AF_UNIX, type, 0, ends) : pipe(ends));
    if (!type)
        MUST(fcntl(ends[1], F_SETPIPE_SZ, HEAP_BYTES));
    MUST(fcntl(ends[0], F_SETFL, O_NONBLOCK));
    peer = ends[0];
    keeps_boundaries = type == SOCK_DGRAM;
    return ends[1];
}

static int open_output(enum setting setting) {
    switch (setting) {
    case READ_WRITE:
        return open_file("out", O_RDWR);
    case APPEND:
        return fill(open_file("out", O_WRONLY | O_APPEND), 100);
    case SAME_FILE:
    case DUPLICATE:
    case REUSED_NUMBER:
        return fill(open_file("out", setting == DUPLICATE ? O_RDWR : O_WRONLY), INPUT_BYTES);
    case PIPE:
    case CLOSED_PIPE:
        return open_channel(0);
    case STREAM:
    case CLOSED_STREAM:
        return open_channel(SOCK_STREAM);
    case FULL_STREAM: {
        int fd = open_channel(SOCK_STREAM | SOCK_NONBLOCK);
        MUST(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){8192}, sizeof(int)));
        return fd;
    }
    case DATAGRAMS:
        return open_channel(SOCK_DGRAM);
    case DEVICE_FULL:
        return MUST(open("/dev/full", O_WRONLY));
    default:
        return open_file("out", O_WRONLY);
    }
}

static int open_input(enum setting setting) {
    int ends[2];
    switch (setting) {
    case SAME_FILE:
        MUST(lseek(world.out, 5000, SEEK_SET));
        return open_file("out", O_RDONLY);
    case DUPLICATE:
        MUST(lseek(world.out, 0, SEEK_SET));
        return MUST(dup(world.out));
    case PIPE:
        MUST(pipe(ends));
        close(fill(ends[1], 30000));
        return ends[0];
    case DATAGRAMS:
        MUST(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
        for (int size = 1; size < 5000; size *= 3)
            fill(ends[1], size);
        return ends[0];
    default:
        return open_file("in", O_RDONLY);
    }
}

static void count_signal(__attribute__((unused)) int number) {
    current->seen[SIGNALS]++;
}

static void play(const struct function *function, enum setting setting, struct fault fault) {
    unsigned long *seen = current->seen;
    alarm(SECONDS_TO_HANG);
    signal(SIGPIPE, count_signal);
    signal(SIGXFSZ, count_signal);
    unlink("out");
    int file = open_file("out", O_RDONLY);
    world.out = open_output(setting);
    world.in = open_input(setting);
    /* stdio would write to a channel behind its reader's back. */
    world.stream = fdopen(peer < 0 ? MUST(dup(world.out)) : open_file("out", O_WRONLY), "w");
    if (setting == CLOSED_PIPE || setting == CLOSED_STREAM) {
        close(peer);
        peer = -1;
    }
    if (setting == SIZE_LIMIT)
        MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size_limit, size_limit}));
    interpose(fault, &current->traffic, setting == FULL_STREAM ? NULL : let_peer_read);
    errno = 0;
    seen[RESULTS] = function->run(&world);
    if (setting == REUSED_NUMBER) {
        MUST(dup2(open_channel(SOCK_DGRAM), world.out));
        seen[RESULTS] = seen[RESULTS] * 3 + function->run(&world);
    }
    seen[SENT] = world.sent;
    seen[MEMORY] =
        digest(digest(0, world.heap, HEAP_BYTES), world.records, RECORDS * sizeof *world.records);
    seen[IN_OFFSET] = lseek(world.in, 0, SEEK_CUR);
    seen[OUT_OFFSET] = lseek(world.out, 0, SEEK_CUR);
    seen[UNFLUSHED] = __fpending(world.stream);
    fclose(world.stream);
    let_peer_read();
    keeps_boundaries = false;
    if (setting != FULL_STREAM)
        receive(file);
    seen[BYTES] = digest(0, current->received, seen[SIZE]);
}

void run_trial(const struct function *function, enum setting setting, struct fault fault,
               struct outcome *outcome) {
    memset(outcome, 0, offsetof(struct outcome, traffic.spans));
    current = outcome;
    pid_t child = MUST(fork());
    if (!child) {
        play(function, setting, fault);
        _exit(0);
    }
    int status = 0;
    MUST(waitpid(child, &status, 0));
    outcome->seen[STATUS] = status;
}
