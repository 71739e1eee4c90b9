/* crowd threads|processes COUNT: each of them makes one getsid, and ends. */
#include "support/check.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *mark(void *unused) {
    MUST(getsid(0));
    return unused;
}

static void mark_in_child(void) {
    pid_t child = MUST(fork());
    if (child == 0) {
        mark(NULL);
        _exit(0);
    }
    MUST(waitpid(child, NULL, 0));
}

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 3);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        if (strcmp(argv[1], "threads") == 0)
            start_and_join(1, mark);
        else
            mark_in_child();
    }
    return 0;
}
