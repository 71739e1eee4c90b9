#include "cases.h"
#include "support/clock.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    const char *name;
    void (*function)(void);
} cases[64];
static int case_count;

void add_case(const char *name, void (*function)(void)) {
    CHECK(case_count < COUNT_OF(cases));
    cases[case_count].name = name;
    cases[case_count++].function = function;
}

void count(void *counter) {
    *(volatile long *)counter += 1;
}

/* Each has a process, so that one that spins for ever hides no other. */
int main(void) {
    int failures = 0;
    for (int i = 0; i < case_count; i++) {
        if (MUST(fork()) == 0) {
            const rlim_t seconds = 2L * slowdown();
            MUST(setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}));
            cases[i].function();
            _exit(0);
        }
        int status;
        MUST(wait(&status));
        dprintf(status ? STDERR_FILENO : STDOUT_FILENO, "%s\n", cases[i].name);
        failures += status != 0;
    }
    return failures;
}
