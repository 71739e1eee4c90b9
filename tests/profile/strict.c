/* Makes one getsid, enters seccomp's strict mode, and writes a line. */
#include "support/check.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    MUST(getsid(0));
    MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
    MUST(write(STDOUT_FILENO, "confined\n", 9));
    return (int)syscall(SYS_exit, 0);
}
