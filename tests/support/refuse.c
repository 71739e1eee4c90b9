/* Runs a command under a filter that refuses some calls, as container runtimes do. */
#include "support/check.h"
#include "support/filter.h"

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
    static const int ring_calls[] = {SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register};
    if (argc < 4)
        FAIL("usage: %s io_uring|clone|fgetxattr EPERM|ENOSYS|kill COMMAND...", argv[0]);
    uint32_t action = action_named(argv[2]);
    if (strcmp(argv[1], "clone") == 0)
        filter_one_call(THIS_THREAD, SYS_clone, action);
    else if (strcmp(argv[1], "fgetxattr") == 0)
        filter_one_call(THIS_THREAD, SYS_fgetxattr, action);
    else
        install_filter(THIS_THREAD, ring_calls, COUNT_OF(ring_calls), action, SECCOMP_RET_ALLOW);
    execvp(argv[3], argv + 3);
    FAIL("cannot run %s", argv[3]);
}
