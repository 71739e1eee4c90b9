/* The cores of this process's threads. */
#pragma once

/* The lowest and the highest that the caller may use. */
int first_core(void);
int last_core(void);

void move_to_core(int core);
int count_tasks_pinned_to(int core);

/* No thread may go on spinning while the caller sleeps. */
void expect_idle_process(void);
