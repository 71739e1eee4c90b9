/* Reaches the kernel in many ways. The tests find the lines by their comments. */
#include <alloca.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART static __attribute__((noinline))

static char *const true_command[] = {"/bin/true", NULL};
static volatile size_t one = 1;

/* It follows each call, which therefore is no tail call. */
static void require(int condition) {
    if (!condition)
        abort();
}

APART void plainly(void) {
    require(write(STDOUT_FILENO, "a", 1) == 1); /* plainly */
}

APART void through_stdio(void) {
    require(printf("%zu\n", one) == 2); /* through_stdio */
}

APART void by_number(void) {
    require(syscall(SYS_getpgid, 0) >= 0); /* by_number */
}

APART void fortified(void) {
    char buffer[8];
    require(read(STDIN_FILENO, buffer, one) == 0); /* fortified */
}

static inline __attribute__((always_inline)) void inlined(void) {
    require(getsid(0) >= 0); /* inlined */
}

APART void around_inlined(void) {
    inlined(); /* around_inlined */
}

APART void with_alloca(void) {
    char *text = alloca(one * 100);
    require(snprintf(text, 100, "%zu", one) == 1);
    require(dprintf(STDOUT_FILENO, "%s", text) == 1); /* with_alloca */
}

APART void with_vfork(void) {
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
    pid_t child = vfork(); /* with_vfork */
    if (child == 0) {
        execv(true_command[0], true_command); /* vforked */
        _exit(1);
    }
    require(waitpid(child, NULL, 0) == child); /* after_vfork */
}

APART void with_spawn(void) {
    pid_t child = 0;
    require(!posix_spawn(&child, true_command[0], NULL, NULL, true_command, NULL)); /* with_spawn */
    require(waitpid(child, NULL, 0) == child);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* The later rounds use what the first has learned. */
    for (size_t round = 0; round < 3 * one; round++) {
        plainly();
        through_stdio();
        by_number();
        fortified();
        around_inlined();
        with_alloca();
        with_vfork();
        with_spawn();
    }
    return 0;
}
