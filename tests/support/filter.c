#include "support/filter.h"

#include "support/check.h"

#include <linux/filter.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_CALLS 8

void install_filter(enum filter_scope scope, const int *calls, int count, uint32_t listed_action,
                    uint32_t other_action) {
    CHECK(count <= MOST_CALLS);
    struct sock_filter code[MOST_CALLS + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (int i = 0; i < count; i++)
        code[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i], count - i, 0);
    code[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET, other_action);
    code[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET, listed_action);
    struct sock_fprog program = {count + 3, code};

    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    if (scope == THIS_THREAD)
        MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
    else
        CHECK_EQUAL(
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program), 0);
}

void filter_one_call(enum filter_scope scope, int call, uint32_t action) {
    install_filter(scope, &call, 1, action, SECCOMP_RET_ALLOW);
}

void install_harmless_filter(enum filter_scope scope) {
    /* No test makes this call, but Ferry cannot stay without it. */
    const int call = SYS_fgetxattr;
    install_filter(scope, &call, 1, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
}
