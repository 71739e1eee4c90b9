/* Runs the case that is named, and prints how many calls were merged ones. */
#include "cases.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static struct {
    const char *name;
    void (*run)(void);
} cases[64];
static int case_count;

_Atomic long merged_calls;
void (*after_merged_call)(void);

void case_register(const char *name, void (*run)(void)) {
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

int new_file(int flags) {
    return MUST(open("file", flags | O_CREAT | O_TRUNC, 0600));
}

long file_size(int fd) {
    struct stat status;
    MUST(fstat(fd, &status));
    return status.st_size;
}

static long merged(long result) {
    merged_calls++;
    if (after_merged_call)
        after_merged_call();
    return result;
}

ssize_t writev(int fd, const struct iovec *pieces, int count) {
    return merged(syscall(SYS_writev, fd, pieces, count));
}

ssize_t readv(int fd, const struct iovec *pieces, int count) {
    return merged(syscall(SYS_readv, fd, pieces, count));
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    return merged(syscall(SYS_sendmsg, fd, message, flags));
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset) {
    return merged(syscall(SYS_pread64, fd, bytes, size, offset));
}

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 2);
    for (int i = 0; i < case_count; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0) {
            cases[i].run();
            printf("%ld\n", merged_calls);
            return 0;
        }
    }
    FAIL("there is no case %s", argv[1]);
}
