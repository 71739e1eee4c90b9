/* Another process shares the offset that a cursor keeps. */
#include "cases.h"

#include <stdlib.h>
#include <sys/wait.h>

#define ROUNDS 40

static void make_file(void) {
    int fd = new_file(O_WRONLY);
    MUST(ftruncate(fd, 100000));
    close(fd);
}

static int status_of(pid_t child) {
    int status = -1;
    MUST(waitpid(child, &status, 0));
    return status;
}

CASE(a_child_seeks_in_its_parents_file) {
    make_file();
    int fd = open("file", O_RDONLY);
    pid_t child = fork();
    if (!child) {
        char bytes[8];
        for (long i = 0; i < ROUNDS; i++)
            if (lseek(fd, i * 100, SEEK_SET) < 0 || read(fd, bytes, sizeof bytes) < 0)
                _exit(0);
        _exit(merged_calls > 0);
    }
    merged_calls += WEXITSTATUS(status_of(child));
    CHECK_EQUAL(lseek(fd, 0, SEEK_CUR), (ROUNDS - 1) * 100 + 8);
}

CASE(a_child_goes_on_where_its_parent_was) {
    make_file();
    int fd = open("file", O_RDONLY);
    char bytes[8];
    for (long i = 0; i < ROUNDS; i++)
        if (lseek(fd, i * 100, SEEK_SET) < 0 || read(fd, bytes, sizeof bytes) < 0)
            exit(1);
    pid_t child = fork();
    if (!child)
        _exit(lseek(fd, 8, SEEK_CUR) != (ROUNDS - 1) * 100 + 16);
    CHECK_EQUAL(status_of(child), 0);
    CHECK_EQUAL(lseek(fd, 0, SEEK_CUR), (ROUNDS - 1) * 100 + 16);
}
