/* The kernel threads of this process, Ferry's own included. */
#pragma once

#define NOBODY 65534

/* How many have `text` in their status file. With "", all of them. */
int count_tasks_with(const char *text);

/* Every user id of every task must be NOBODY. */
void expect_no_task_with_other_uid(void);
