/*
 * Appends NAME=VALUE lines to a file. Each line takes four writes, which the segment makes one.
 *
 *     ferry cc batch.c -o batch
 *     ferry run ./batch settings.txt colour blue size 12
 */
#include <ferry/batch.h>

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int put(int file, const char *text) {
    return write(file, text, strlen(text)) == (ssize_t)strlen(text);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc % 2) {
        fprintf(stderr, "usage: %s FILE [NAME VALUE]...\n", argv[0]);
        return 2;
    }
    int file = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0666);
    int ok = file >= 0;

    ferry_batch_start();
    for (int i = 2; ok && i < argc; i += 2)
        ok = put(file, argv[i]) && put(file, "=") && put(file, argv[i + 1]) && put(file, "\n");
    ok = ok && close(file) == 0;
    int error = ferry_batch_flush();

    /* A call that was not recorded reports its own error. The flush reports those of the rest. */
    if (!ok)
        perror(argv[1]);
    else if (error)
        fprintf(stderr, "%s: %s\n", argv[1], strerror(-error));
    return !ok || error;
}
