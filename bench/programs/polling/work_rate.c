/* Prints how many rounds of the examples' work take a microsecond. */
#include "bench/programs/clock.h"
#include "examples/work.h"

#include <math.h>
#include <stdio.h>

int main(void) {
    enum { ROUNDS = 1000000, TRIES = 50 };
    volatile uint64_t seed = 1;
    double least_ns = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        long start = now_ns();
        seed = work(seed, ROUNDS);
        least_ns = fmin(least_ns, (double)(now_ns() - start));
    }
    printf("%f\n", ROUNDS * 1000.0 / least_ns);
    return 0;
}
