/* Runs a command under a filter that refuses io_uring, as container runtimes do. */
#include "hazards/filter.h"
#include "support/check.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint32_t action_named(const char *name) {
    if (strcmp(name, "EPERM") == 0)
        return SECCOMP_RET_ERRNO | EPERM;
    if (strcmp(name, "ENOSYS") == 0)
        return SECCOMP_RET_ERRNO | ENOSYS;
    CHECK(strcmp(name, "kill") == 0);
    return SECCOMP_RET_KILL_PROCESS;
}

int main(int argc, char **argv) {
    static const int calls[] = {SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register};
    if (argc < 3)
        FAIL("usage: %s EPERM|ENOSYS|kill COMMAND...", argv[0]);
    install_filter(THIS_THREAD, calls, COUNT_OF(calls), action_named(argv[1]), SECCOMP_RET_ALLOW);
    execvp(argv[2], argv + 2);
    FAIL("cannot run %s", argv[2]);
}
