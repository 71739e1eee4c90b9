/* A small program that prints the nanoseconds of an empty system call, then waits for EOF. */
#include "clock.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BATCHES = 50, CALLS_PER_BATCH = 2000 };

int main(void) {
    /* The fastest batch is one that nothing interrupted. */
    double fastest = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        long start = now_ns();
        for (int call = 0; call < CALLS_PER_BATCH; call++)
            getppid();
        double elapsed = (double)(now_ns() - start);
        if (elapsed < fastest)
            fastest = elapsed;
    }
    printf("%.2f\n", fastest / CALLS_PER_BATCH);
    fflush(stdout);
    return getchar() != EOF;
}
