/* awkward CASE: does something that a recorder could get in the way of, and checks the result. */
#include "support/check.h"
#include "support/filter.h"
#include "support/tasks.h"
#include "support/threads.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define REPEATS 20000
#define CROWD 1100 /* more than there are blocks with memory behind them from the start */

static char *program;
static int line[2];
static atomic_bool has_read;

__attribute__((noreturn)) static void succeed(void) {
    CHECK_EQUAL(write(STDOUT_FILENO, "ok\n", 3), 3);
    _exit(0);
}

static void go_on_as(const char *name) {
    execl(program, program, name, NULL);
    _exit(127);
}

static void expect_child(int wanted) {
    int status = -1;
    MUST(wait(&status));
    CHECK_EQUAL(status, wanted);
}

static void nothing(void) {}

static void *read_and_spin(void *unused) {
    char byte;
    has_read = read(line[0], &byte, 1) == 1;
    while (has_read)
        continue;
    return unused;
}

static void filter_on_blocked_thread(void) {
    static const int allowed[] = {SYS_read, SYS_write, SYS_exit_group};
    MUST(pipe(line));
    start_blocking_thread(read_and_spin, NULL);
    install_filter(ALL_THREADS, allowed, COUNT_OF(allowed), SECCOMP_RET_ALLOW,
                   SECCOMP_RET_KILL_PROCESS);
    MUST(write(line[1], "x", 1));
    while (!has_read)
        continue;
}

static void exec_under_read_only_filter(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET, O_ACCMODE, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(rules), rules};
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    /* NOLINTBEGIN(clang-analyzer-unix.Vfork): Ferry does not see such a child's filter coming. */
    if (vfork() == 0) {
        MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
        go_on_as("nothing");
    }
    /* NOLINTEND(clang-analyzer-unix.Vfork) */
    expect_child(0);
    _exit(0);
}

static void lock_own_file(void) {
    int file = MUST(open(program, O_RDONLY));
    MUST(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK}));
    go_on_as("expect_lock");
}

static void expect_lock(void) {
    if (MUST(fork()) == 0) {
        struct flock lock = {.l_type = F_WRLCK};
        int file = MUST(open(program, O_RDONLY));
        MUST(fcntl(file, F_GETLK, &lock));
        CHECK_EQUAL(lock.l_type, F_RDLCK);
        _exit(0);
    }
    expect_child(0);
}

static void limit_address_space(void) {
    MUST(setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20}));
    go_on_as("map_much");
}

static void map_much(void) {
    CHECK(mmap(NULL, 40 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    MUST(getsid(0));
}

static void forbid_cycle_counter(void) {
    MUST(prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
}

static void crowd_without_madvise(void) {
    filter_one_call(THIS_THREAD, SYS_madvise, SECCOMP_RET_KILL_PROCESS);
    go_on_as("crowd");
}

/* All children have made a call before any of them ends. */
static void crowd(void) {
    int arrivals[2];
    char byte;
    MUST(pipe(line));
    MUST(pipe(arrivals));
    for (int i = 0; i < CROWD; i++) {
        if (MUST(fork()) == 0) {
            close(line[1]);
            close(arrivals[1]);
            _exit((int)read(line[0], &byte, 1));
        }
    }
    close(arrivals[1]);
    CHECK_EQUAL(read(arrivals[0], &byte, 1), 0);
    close(line[1]);
    for (int i = 0; i < CROWD; i++)
        expect_child(0);
}

static void fail_to_fork(void) {
    if (geteuid() == 0)
        MUST(setuid(NOBODY)); /* root has no such limit */
    MUST(setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}));
    for (int i = 0; i < 10; i++)
        CHECK_FAILS(fork(), EAGAIN);
}

static void fail_to_exec(void) {
    for (int i = 0; i < REPEATS; i++)
        CHECK_FAILS(execl("missing", "missing", NULL), ENOENT);
}

static void fork_in_vfork(void) {
    char byte;
    MUST(pipe(line));
    /* NOLINTBEGIN(clang-analyzer-unix.Vfork): this is the point. */
    if (vfork() == 0) {
        if (MUST(syscall(SYS_fork)) == 0)
            for (int i = 0; i < REPEATS; i++)
                getpgid(0);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-unix.Vfork) */
    for (int i = 0; i < REPEATS; i++)
        getsid(0);
    expect_child(0);
    close(line[1]);
    CHECK_EQUAL(read(line[0], &byte, 1), 0);
}

int main(int argc, char **argv) {
#define CASE(function) {#function, function}
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(nothing),
        CASE(filter_on_blocked_thread),
        CASE(exec_under_read_only_filter),
        CASE(lock_own_file),
        CASE(expect_lock),
        CASE(limit_address_space),
        CASE(map_much),
        CASE(forbid_cycle_counter),
        CASE(crowd_without_madvise),
        CASE(crowd),
        CASE(fail_to_fork),
        CASE(fail_to_exec),
        CASE(fork_in_vfork),
    };
    CHECK_EQUAL(argc, 2);
    program = argv[0];
    for (int i = 0; i < COUNT_OF(cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            succeed();
        }
    }
    FAIL("no such case: %s", argv[1]);
}
