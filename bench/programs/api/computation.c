#include "computation.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static struct line {
    _Alignas(64) uint64_t value;
} *lines;
static uint64_t line_count;
static uint64_t state;

void computation_open(int bytes) {
    line_count = bytes / sizeof *lines;
    lines = aligned_alloc(sizeof *lines, line_count * sizeof *lines);
    if (!lines || line_count == 0)
        errx(1, "no memory for the computation");
    arc4random_buf(lines, line_count * sizeof *lines);
}

/* Out of line, so that the code that is counted is the code that is timed. */
__attribute__((noinline)) uint64_t compute(int steps) {
    uint64_t hash = state;
    for (int i = 0; i < steps; i++)
        hash = hash * 0x9e3779b97f4a7c15 + lines[(hash >> 32) * line_count >> 32].value;
    return state = hash;
}

static long instructions_of(int steps) {
    pid_t child = fork();
    if (child < 0)
        err(1, "fork");
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
            _exit(1);
        raise(SIGSTOP);
        compute(steps);
        _exit(0);
    }
    long count = 0;
    int status = -1;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        if (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) < 0)
            err(1, "ptrace");
        count++;
    }
    if (status != 0)
        errx(1, "counting instructions needs ptrace");
    return count;
}

double instructions_per_step(void) {
    enum { STEPS = 64 };
    return (double)(instructions_of(2 * STEPS) - instructions_of(STEPS)) / STEPS;
}
