/*
 * Copies a file. The loop of reads and writes is one multi-call, so the kernel can do the copying.
 *
 *     ferry cc multicall.c -o multicall
 *     ./multicall original copy
 */
#include <ferry/multicall.h>

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

static int fail(const char *name, long result) {
    fprintf(stderr, "%s: %s\n", name, result < 0 ? strerror((int)-result) : "Short write");
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s FROM TO\n", argv[0]);
        return 2;
    }
    struct ferry_call opens[] = {
        {.number = SYS_openat, .args = {AT_FDCWD, (long)argv[1], O_RDONLY}},
        {.number = SYS_openat,
         .args = {AT_FDCWD, (long)argv[2], O_WRONLY | O_CREAT | O_EXCL, 0666}},
    };
    long failed = ferry_multicall(opens, 2, FERRY_STOP_ON_ERROR);
    if (failed != 2)
        return fail(argv[1 + failed], opens[failed].result);

    char buffer[4096];
    struct ferry_call copy[] = {
        {.number = SYS_read,
         .args = {opens[0].result, (long)buffer, sizeof buffer},
         .flags = FERRY_STOP_ON_ZERO},
        {.number = SYS_write,
         .args = {opens[1].result, (long)buffer, 0 /* the read's index */},
         .flags = FERRY_FROM_RESULT(2) | FERRY_STOP_ON_SHORT},
    };
    failed = ferry_multicall(copy, 2, FERRY_LOOP | FERRY_STOP_ON_ERROR);
    if (failed != 2)
        return fail(argv[1 + failed], copy[failed].result);
    printf("%ld bytes\n", copy[1].total);
    return 0;
}
