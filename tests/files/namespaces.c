#include "files/namespaces.h"

#include "support/board.h"
#include "support/check.h"

#include <limits.h>
#include <sched.h>
#include <sys/pidfd.h>
#include <unistd.h>

/* setns refuses the caller's own user namespace, so this never leaves the peer in the host's. */
void join_server_namespaces(void) {
    char folder[PATH_MAX];
    CHECK(getcwd(folder, sizeof folder));
    int server = MUST(pidfd_open(board->server_pid, 0));
    MUST(setns(server, CLONE_NEWUSER | CLONE_NEWNS));
    MUST(close(server));
    MUST(chdir(folder));
}
