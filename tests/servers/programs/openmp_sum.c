/* libgomp makes its futex calls itself, not through libc. */
#include <stdio.h>
#include <unistd.h>

int main(void) {
    long sum = 0;
    for (int round = 0; round < 20; round++) {
#pragma omp parallel for num_threads(4) reduction(+ : sum)
        for (int i = 0; i < 1000; i++)
            sum += i;
        usleep(2000); /* The team goes to sleep. */
    }
    printf("%ld\n", sum);
    return 0;
}
