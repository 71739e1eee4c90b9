#include "support/tasks.h"

#include "support/check.h"
#include "support/text_files.h"

#include <fcntl.h>
#include <glob.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static int count_tasks(const char *text, bool with) {
    glob_t tasks;
    CHECK_EQUAL(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    int count = 0;
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char status[4096] = "";
        int file = open(tasks.gl_pathv[i], O_RDONLY);
        if (file < 0) /* it has just ended */
            continue;
        if (read(file, status, sizeof status - 1) > 0)
            count += (strstr(status, text) != NULL) == with;
        MUST(close(file));
    }
    globfree(&tasks);
    return count;
}

int count_tasks_with(const char *text) {
    return count_tasks(text, true);
}

void expect_no_task_with_other_uid(void) {
    int others = count_tasks(FORMAT("Uid:\t%1$d\t%1$d\t%1$d\t%1$d\n", NOBODY), false);
    if (others)
        FAIL("%d tasks keep their privilege", others);
}
