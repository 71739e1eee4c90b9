#include "api/affinity.h"

#include "support/clock.h"
#include "support/tasks.h"
#include "support/text_files.h"

#include <sched.h>

#define IDLE_MS 200

static int find_core(int core, int step) {
    cpu_set_t cores;
    MUST(sched_getaffinity(0, sizeof cores, &cores));
    while (!CPU_ISSET(core, &cores))
        core += step;
    return core;
}

int first_core(void) {
    return find_core(0, 1);
}

int last_core(void) {
    return find_core(CPU_SETSIZE - 1, -1);
}

void move_to_core(int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    MUST(sched_setaffinity(0, sizeof cores, &cores));
}

int count_tasks_pinned_to(int core) {
    return count_tasks_with(FORMAT("Cpus_allowed_list:\t%d\n", core));
}

void expect_idle_process(void) {
    long before_us = read_clock_us(CLOCK_PROCESS_CPUTIME_ID);
    pause_ms(IDLE_MS);
    CHECK_BETWEEN((read_clock_us(CLOCK_PROCESS_CPUTIME_ID) - before_us) / 1000, 0, IDLE_MS / 8);
}
