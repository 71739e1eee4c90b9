/* cli_confine RULE COMMAND...: runs the command under a seccomp filter, as a service manager may.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct rule {
    const char *name;
    unsigned call;
    unsigned argument;
    unsigned flags; /* the rule applies if that argument has all of these */
    unsigned action;
};

static const struct rule rules[] = {
    {"deny-write-execute", SYS_mprotect, 2, PROT_EXEC, SECCOMP_RET_ERRNO | EPERM},
    {"deny-setuid-files", SYS_openat, 3, S_ISUID, SECCOMP_RET_ERRNO | EPERM},
    {"kill-ring", SYS_io_uring_setup, 0, 0, SECCOMP_RET_KILL_PROCESS},
    {"kill-getsockopt", SYS_getsockopt, 0, 0, SECCOMP_RET_KILL_PROCESS},
};

static int impose(const struct rule *rule) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                 offsetof(struct seccomp_data, args) + rule->argument * sizeof(__u64)),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule->flags),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->flags, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, rule->action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 2 && i < sizeof rules / sizeof rules[0]; i++)
        if (strcmp(argv[1], rules[i].name) == 0 && impose(&rules[i]) == 0)
            execvp(argv[2], argv + 2);
    perror("cli_confine");
    return 99;
}
