/*
 * Draws the Mandelbrot set. Another core writes each row while this one computes the next.
 *
 *     ferry cc -O2 async.c -o async
 *     ./async picture.pgm
 */
#include <ferry/async.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, DEPTH = 16 };

static void draw(unsigned char *row, int y) {
    for (int x = 0; x < SIDE; x++) {
        double re = 0, im = 0;
        for (row[x] = 255; row[x] && re * re + im * im < 4; row[x]--) {
            double next = re * re - im * im + 3.0 * x / SIDE - 2;
            im = 2 * re * im + 3.0 * y / SIDE - 1.5;
            re = next;
        }
    }
}

static void check(long result, long expected) {
    if (result != expected) {
        fprintf(stderr, "cannot write: %s\n", result < 0 ? strerror((int)-result) : "Short write");
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    int file = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666);
    int header = file < 0 ? -1 : dprintf(file, "P5 %d %d 255\n", SIDE, SIDE);
    if (header < 0) {
        perror(argv[1]);
        return 1;
    }

    static unsigned char rows[DEPTH][SIDE];
    struct ferry_entry *entries[DEPTH];
    for (int y = 0; y < SIDE + DEPTH; y++) {
        int slot = y % DEPTH;
        if (y >= DEPTH) /* a row may be reused only once its write is done */
            check(ferry_async_collect(entries[slot]), SIDE);
        if (y >= SIDE)
            continue;
        draw(rows[slot], y);
        check(ferry_async_take(&entries[slot]), 0);
        entries[slot]->number = SYS_pwrite64;
        entries[slot]->args[0] = file;
        entries[slot]->args[1] = (long)rows[slot];
        entries[slot]->args[2] = SIDE;
        entries[slot]->args[3] = header + y * SIDE;
        check(ferry_async_submit(entries[slot]), 0);
    }
    return 0;
}
