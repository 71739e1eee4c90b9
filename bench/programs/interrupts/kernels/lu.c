/* Blocked LU factorisation of a dense matrix that needs no pivots. */
#include "team.h"

#include <math.h>
#include <stdio.h>

enum { BLOCK = 32, BLOCKS = 48, SIDE = BLOCK * BLOCKS };

typedef double block[BLOCK][BLOCK];

static block matrix[BLOCKS][BLOCKS];
static double row_sums[SIDE];

static double *at(int row, int column) {
    return &matrix[row / BLOCK][column / BLOCK][row % BLOCK][column % BLOCK];
}

void kernel_prepare(void) {
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            *at(row, column) = fraction_at(row * SIDE + column) + (row == column ? SIDE : 0);
            row_sums[row] += *at(row, column);
        }
    }
}

static void subtract_scaled(double *to, const double *from, double factor, int count) {
    for (int i = 0; i < count; i++)
        to[i] -= factor * from[i];
}

/* With the diagonal block as both, this factors it. */
static void divide_by_upper(block target, block diagonal) {
    for (int k = 0; k < BLOCK; k++) {
        for (int i = target == diagonal ? k + 1 : 0; i < BLOCK; i++) {
            target[i][k] /= diagonal[k][k];
            subtract_scaled(target[i] + k + 1, diagonal[k] + k + 1, target[i][k], BLOCK - k - 1);
        }
    }
}

static void divide_by_lower(block target, block diagonal) {
    for (int k = 0; k < BLOCK; k++)
        for (int i = k + 1; i < BLOCK; i++)
            subtract_scaled(target[i], target[k], diagonal[i][k], BLOCK);
}

static void subtract_product(block target, block left, block right) {
    for (int i = 0; i < BLOCK; i++)
        for (int k = 0; k < BLOCK; k++)
            subtract_scaled(target[i], right[k], left[i][k], BLOCK);
}

void kernel_work(int thread) {
    for (int k = 0; k < BLOCKS; k++) {
        if (thread == 0)
            divide_by_upper(matrix[k][k], matrix[k][k]);
        team_wait();
        for (int i = k + 1 + thread; i < BLOCKS; i += team_size()) {
            divide_by_upper(matrix[i][k], matrix[k][k]);
            divide_by_lower(matrix[k][i], matrix[k][k]);
        }
        team_wait();
        for (int i = k + 1 + thread; i < BLOCKS; i += team_size())
            for (int j = k + 1; j < BLOCKS; j++)
                subtract_product(matrix[i][j], matrix[i][k], matrix[k][j]);
        team_wait();
    }
}

/* Solving for the sums of the rows must give all ones. */
bool kernel_verify(void) {
    double *x = row_sums, error = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < row; column++)
            x[row] -= *at(row, column) * x[column];
    for (int row = SIDE - 1; row >= 0; row--) {
        for (int column = row + 1; column < SIDE; column++)
            x[row] -= *at(row, column) * x[column];
        x[row] /= *at(row, row);
        error += fabs(x[row] - 1);
    }
    printf("error %a\n", error);
    return error < 1e-8;
}
