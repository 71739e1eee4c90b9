/* Two-dimensional FFTs, there and back, by rows and transposes. */
#include "team.h"

#include <math.h>
#include <stdio.h>

enum { SIDE = 512, ROUNDS = 32, TILE = 16 };

struct number {
    double re, im;
};

static struct number image[SIDE][SIDE], spectrum[SIDE][SIDE], roots[SIDE / 2];
static unsigned reversed[SIDE];
static double mean;

void kernel_prepare(void) {
    for (int i = 0; i < SIDE / 2; i++)
        roots[i] = (struct number){cos(2 * M_PI * i / SIDE), -sin(2 * M_PI * i / SIDE)};
    for (unsigned i = 1; i < SIDE; i++)
        reversed[i] = reversed[i / 2] / 2 + i % 2 * (SIDE / 2);
    for (int i = 0; i < SIDE * SIDE; i++)
        image[i / SIDE][i % SIDE].re = fraction_at(i);
}

static void transform_row(struct number *row, double sign) {
    for (unsigned i = 0; i < SIDE; i++) {
        if (i < reversed[i]) {
            struct number other = row[reversed[i]];
            row[reversed[i]] = row[i];
            row[i] = other;
        }
    }
    for (size_t half = 1; half < SIDE; half *= 2) {
        size_t stride = SIDE / 2 / half;
        for (size_t start = 0; start < SIDE; start += 2 * half) {
            for (size_t i = 0; i < half; i++) {
                struct number root = {roots[i * stride].re, sign * roots[i * stride].im};
                struct number a = row[start + i], b = row[start + half + i];
                b = (struct number){b.re * root.re - b.im * root.im,
                                    b.re * root.im + b.im * root.re};
                row[start + i] = (struct number){a.re + b.re, a.im + b.im};
                row[start + half + i] = (struct number){a.re - b.re, a.im - b.im};
            }
        }
    }
}

static void transform(struct range rows, struct number from[][SIDE], struct number to[][SIDE],
                      double sign) {
    for (size_t row = rows.begin; row < rows.end; row++)
        transform_row(from[row], sign);
    team_wait();
    for (size_t tile = 0; tile < SIDE; tile += TILE)
        for (size_t row = rows.begin; row < rows.end; row++)
            for (size_t i = tile; i < tile + TILE; i++)
                to[row][i] = (struct number){from[i][row].re / SIDE, from[i][row].im / SIDE};
    for (size_t row = rows.begin; row < rows.end; row++)
        transform_row(to[row], sign);
    team_wait();
}

void kernel_work(int thread) {
    struct range rows = team_share(thread, SIDE);
    for (int round = 0; round < ROUNDS; round++) {
        transform(rows, image, spectrum, 1);
        if (thread == 0)
            mean = spectrum[0][0].re / SIDE;
        transform(rows, spectrum, image, -1);
    }
}

bool kernel_verify(void) {
    double error = 0, sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        struct number pixel = image[i / SIDE][i % SIDE];
        error += fabs(pixel.re - fraction_at(i)) + fabs(pixel.im);
        sum += fraction_at(i);
    }
    printf("mean %a, error %a\n", mean, error);
    return error < 1e-6 && fabs(mean - sum / (SIDE * SIDE)) < 1e-9;
}
