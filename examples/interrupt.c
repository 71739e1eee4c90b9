/*
 * Counts primes, and meanwhile answers each line of its input with how far it has come. It has one
 * thread and no signal.
 *
 *     ferry cc --interrupts -O2 interrupt.c -o interrupt
 *     ./interrupt 30000000
 */
#include <ferry/interrupt.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile long primes; /* the handler reads it at any time */

static void answer(void *unused) {
    (void)unused;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    char letter;
    while (poll(&input, 1, 0) > 0 && read(STDIN_FILENO, &letter, 1) == 1)
        if (letter == '\n')
            printf("%ld so far\n", primes);
}

static int is_prime(long number) {
    for (long divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

int main(int argc, char **argv) {
    long limit = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (limit < 2) {
        fprintf(stderr, "usage: %s LIMIT\n", argv[0]);
        return 2;
    }
    ferry_interrupt_register(1000000, answer, NULL);
    for (long number = 2; number < limit; number++)
        primes += is_prime(number);
    ferry_interrupt_unregister();
    printf("%ld primes\n", primes);
    return 0;
}
