#include "cases.h"

#include <ci_lib.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

enum { INTERVAL = 2000 };

static volatile long first, second;

static void add(uint64_t cycles, void (*handler)(void *), volatile long *counter) {
    CHECK_EQUAL(ferry_interrupt_register(cycles, handler, (void *)counter), 0);
}

static void await(const volatile long *counter, long more) {
    for (long end = *counter + more; *counter < end;)
        ;
}

APART static void work(uint64_t cycles) {
    for (uint64_t end = __rdtsc() + cycles; __rdtsc() < end;)
        ;
}

static void check_still(const volatile long *counter) {
    long before = *counter;
    work(200 * INTERVAL);
    CHECK_EQUAL(*counter, before);
}

CASE(refusals) {
    CHECK_EQUAL(ferry_interrupt_register(0, count, NULL), -EINVAL);
    CHECK_EQUAL(ferry_interrupt_register(FERRY_INTERRUPT_SHORTEST - 1, count, NULL), -EINVAL);
    CHECK_EQUAL(ferry_interrupt_register(INTERVAL, NULL, NULL), -EINVAL);
    CHECK_EQUAL(ferry_interrupt_remove(count, NULL), -ENOENT);
    CHECK_EQUAL(ferry_interrupt_remove(NULL, NULL), -ENOENT);
    static volatile long counters[FERRY_INTERRUPT_HANDLERS];
    for (int i = 0; i < COUNT_OF(counters); i++)
        add(FERRY_INTERRUPT_SHORTEST, count, &counters[i]);
    CHECK_EQUAL(ferry_interrupt_register(INTERVAL, count, (void *)&first), -ENOSPC);
    for (int i = 0; i < COUNT_OF(counters); i++)
        await(&counters[i], 3);
    CHECK_EQUAL(first, 0);
}

CASE(each_has_its_interval) {
    add(100 * INTERVAL, count, &second);
    add(INTERVAL, count, &first);
    await(&second, 20);
    CHECK(first > second);
}

CASE(registering_again_changes_the_interval) {
    add(INTERVAL, count, &first);
    await(&first, 100);
    add(UINT64_MAX, count, &first);
    check_still(&first);
    add(INTERVAL, count, &first);
    await(&first, 3);
}

CASE(remove_and_unregister) {
    add(INTERVAL, count, &first);
    add(INTERVAL, count, &second);
    await(&first, 3);
    CHECK_EQUAL(ferry_interrupt_remove(count, (void *)&first), 0);
    check_still(&first);
    await(&second, 3);
    ferry_interrupt_unregister();
    check_still(&second);
}

CASE(disabling_nests) {
    ferry_interrupt_enable();
    add(INTERVAL, count, &first);
    await(&first, 100);
    ferry_interrupt_disable();
    ferry_interrupt_disable();
    long before = first;
    check_still(&first);
    ferry_interrupt_enable();
    check_still(&first);
    ferry_interrupt_enable();
    CHECK(first > before);
}

static void slow(void *counter) {
    static volatile int depth;
    CHECK_EQUAL(++depth, 1);
    work(10 * INTERVAL);
    ferry_interrupt_disable();
    ferry_interrupt_enable();
    count(counter);
    depth--;
}

CASE(slow_handlers_are_not_reentered_and_the_program_advances) {
    add(INTERVAL, slow, &first);
    add(INTERVAL, slow, &second);
    static volatile long rounds;
    while (first < 200 || second < 200)
        rounds++;
    CHECK(rounds > 200);
}

CASE(a_slow_handler_beside_a_quick_one) {
    add(INTERVAL, count, &first);
    add(INTERVAL, slow, &second);
    static volatile long rounds;
    while (second < 500)
        rounds++;
    CHECK(rounds > 2000);
}

static void unregister_at_100(void *counter) {
    count(counter);
    if (*(volatile long *)counter == 100)
        ferry_interrupt_unregister();
}

static void hand_over(void *counter) {
    unregister_at_100(counter);
    if (first == 100)
        add(INTERVAL, unregister_at_100, &second);
}

CASE(handlers_change_the_list) {
    add(INTERVAL, hand_over, &first);
    await(&second, 100);
    check_still(&second);
    CHECK_EQUAL(first, 100);
}

static void disable_at_100(void *counter) {
    count(counter);
    if (first == 100)
        ferry_interrupt_disable();
}

CASE(a_handler_disables) {
    add(INTERVAL, disable_at_100, &first);
    while (first < 100)
        ;
    check_still(&first);
    ferry_interrupt_enable();
    await(&first, 3);
}

static void sum_elapsed(void *counter) {
    second += (long)ferry_interrupt_elapsed();
    count(counter);
}

CASE(elapsed) {
    CHECK_EQUAL(ferry_interrupt_elapsed(), 0);
    uint64_t start = __rdtsc();
    add(INTERVAL, sum_elapsed, &first);
    await(&first, 50);
    ferry_interrupt_disable();
    CHECK_BETWEEN(second, first, __rdtsc() - start);
    work(INTERVAL);
    uint64_t since = ferry_interrupt_elapsed();
    CHECK_BETWEEN(since, INTERVAL, __rdtsc() - start);
    ferry_interrupt_unregister();
    CHECK_EQUAL(ferry_interrupt_elapsed(), 0);
}

FERRY_NO_PROBES static long firings_in_plain_code(void) {
    long before = first;
    for (volatile int i = 0; i < 200000; i++)
        ;
    return first - before;
}

CASE(code_without_probes) {
    add(INTERVAL, count, &first);
    CHECK_EQUAL(firings_in_plain_code(), 0);
    instr_disable();
    long before = first;
    for (volatile int i = 0; i < 200000; i++)
        ;
    long after = first;
    instr_enable();
    CHECK_EQUAL(after, before);
    await(&first, 3);
}

static __thread volatile long own_firings;

static void count_own(void *counter) {
    CHECK(counter == &own_firings);
    count(counter);
}

static void *in_thread(void *unused) {
    check_still(&first);
    add(INTERVAL, count_own, &own_firings);
    await(&own_firings, 100);
    return unused;
}

CASE(threads_have_their_own) {
    ferry_interrupt_disable();
    add(INTERVAL, count, &first);
    pthread_t threads[4];
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, in_thread, NULL), 0);
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
    CHECK_EQUAL(first, 0);
}

CASE(a_child_keeps_the_handlers) {
    add(INTERVAL, count, &first);
    pid_t child = MUST(fork());
    await(&first, 20);
    if (child == 0)
        _exit(0);
    int status;
    MUST(wait(&status));
    CHECK_EQUAL(status, 0);
}

static volatile long signals;

static void on_signal(int number) {
    (void)number;
    work(3 * INTERVAL);
    signals++;
}

CASE(signal_handlers_with_probes) {
    signal(SIGALRM, on_signal);
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL));
    while (signals < 50) {
        add(FERRY_INTERRUPT_SHORTEST, slow, &first);
        await(&first, 2);
        ferry_interrupt_unregister();
    }
    check_still(&first);
}

static void on_ci(long instructions) {
    first++;
    second += instructions;
}

static long hooks;

static void hook(void) {
    hooks++;
    check_still(&first);
}

CASE(the_authors_names) {
    register_ci(1000, INTERVAL, on_ci);
    await(&first, 20);
    CHECK(second > 0);
    register_ci_disable_hook(hook);
    register_ci_enable_hook(hook);
    ci_disable();
    ci_disable();
    CHECK_EQUAL(hooks, 2);
    ci_enable();
    ci_enable();
    CHECK_EQUAL(hooks, 4);
    await(&first, 3);
    deregister_ci();
    check_still(&first);
}

CASE(the_authors_names_refuse) {
    int ends[2];
    MUST(pipe(ends));
    MUST(dup2(ends[1], STDERR_FILENO));
    register_ci(1000, -1, on_ci);
    register_ci(1000, INTERVAL, NULL);
    check_still(&first);
    char message[200];
    CHECK(read(ends[0], message, sizeof message) > 0);
}
