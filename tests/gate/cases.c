/* Runs one case, then waits for its input to end, so that a test can read the counters. */
#include "cases.h"
#include "support/clock.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *name;
    void (*run)(void);
} cases[64];
static int case_count;
static timer_t storm;

void register_case(const char *name, void (*run)(void)) {
    CHECK(case_count < COUNT_OF(cases));
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    MUST(sigaction(signal, &action, NULL));
}

void start_storm(int signal) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    const struct timespec period = timespec_of_us(61L * slowdown());
    const struct itimerspec often = {period, period};
    MUST(timer_create(CLOCK_MONOTONIC, &event, &storm));
    MUST(timer_settime(storm, 0, &often, NULL));
}

void stop_storm(void) {
    MUST(timer_delete(storm));
}

int main(int count, char **arguments) {
    CHECK_EQUAL(count, 2);
    for (int i = 0; i < case_count; i++) {
        if (strcmp(cases[i].name, arguments[1]) != 0)
            continue;
        cases[i].run();
        puts("passed");
        fflush(stdout);
        while (getchar() != EOF)
            continue;
        return 0;
    }
    FAIL("no case is called %s", arguments[1]);
}
