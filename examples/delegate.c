/*
 * Finds the longest Collatz sequence on four threads. They share a record with no lock: the first
 * one owns it, and updates it for the others in its interrupts, while it searches too.
 *
 *     ferry cc --interrupts -O2 delegate.c -o delegate
 *     ./delegate
 */
#include <ferry/delegate.h>

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, LIMIT = 1000000, BLOCK = 50 };

struct sequence {
    long start, steps;
};

struct search {
    long next_block;
    struct sequence longest;
};

static struct ferry_delegate *delegate;

/* Takes a thread's best so far, and gives it more to do. */
static long report(void *data, const void *arguments) {
    struct search *search = data;
    const struct sequence *found = arguments;
    if (found->steps > search->longest.steps)
        search->longest = *found;
    return BLOCK * search->next_block++;
}

static void *search_blocks(void *unused) {
    struct sequence best = {0, 0};
    long first = 0;
    while (!ferry_delegate_call(delegate, report, &best, sizeof best, &first) && first < LIMIT) {
        for (long start = first; start < first + BLOCK; start++) {
            long steps = 0;
            for (long number = start; number > 1; steps++)
                number = number % 2 ? 3 * number + 1 : number / 2;
            best = steps > best.steps ? (struct sequence){start, steps} : best;
        }
    }
    return unused;
}

int main(void) {
    struct search search = {0, {0, 0}};
    if (ferry_delegate_create(&delegate, &search) || ferry_delegate_host(delegate, 0))
        return 1;
    pthread_t others[THREADS - 1];
    int started = 0;
    while (started < THREADS - 1 && !pthread_create(&others[started], NULL, search_blocks, NULL))
        started++;
    search_blocks(NULL);
    while (started) /* while the owner waits here, the others serve themselves */
        pthread_join(others[--started], NULL);
    ferry_delegate_destroy(delegate);
    printf("%ld takes %ld steps\n", search.longest.start, search.longest.steps);
    return 0;
}
