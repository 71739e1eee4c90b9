/* <ferry/delegate.h> */
#include "interrupts/programs/cases.h"
#include "support/clock.h"
#include "support/tasks.h"
#include "support/threads.h"

#include <ferry/delegate.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLS = 3000, THREADS = 9 }; /* more than a group */

static struct ferry_delegate *delegate;
static long total;
static atomic_int finished;
static atomic_long tickets;

static void create(void) {
    CHECK_EQUAL(ferry_delegate_create(&delegate, &total), 0);
}

static long call(ferry_delegate_function function, long argument) {
    long result = 0;
    CHECK_EQUAL(ferry_delegate_call(delegate, function, &argument, sizeof argument, &result), 0);
    return result;
}

static long add(void *data, const void *amount) {
    volatile long *sum = data;
    long before = *sum;
    for (volatile int i = 0; i < 20; i++)
        ;
    errno = EILSEQ;
    return *sum = before + *(const long *)amount;
}

static long whose_thread(void *data, const void *arguments) {
    (void)data, (void)arguments;
    return (long)pthread_self();
}

static void *add_many(void *unused) {
    long sum = 0;
    errno = EDOM;
    for (int i = 0; i < CALLS; i++)
        sum += call(add, 1);
    CHECK_EQUAL(errno, EDOM);
    tickets += sum;
    finished++;
    return unused;
}

/* Each call got a number of its own. */
static void check_added(long count) {
    CHECK_EQUAL(total, count);
    CHECK_EQUAL(tickets, count * (count + 1) / 2);
}

static void add_from_threads_while(void (*step)(void)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(add_many, NULL);
    add_many(NULL);
    REPEAT_UNTIL(finished == THREADS + 1, step());
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    check_added((THREADS + 1L) * CALLS);
    CHECK_EQUAL(ferry_delegate_destroy(delegate), 0);
}

static void compute(void) {}

static void nap(void) {
    pause_us(200);
}

static void change_owner(void) {
    CHECK_EQUAL(ferry_delegate_release(delegate), 0);
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), 0);
    nap();
    CHECK_EQUAL(ferry_delegate_release(delegate), 0);
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
}

CASE(each_runs_once_without_an_owner) {
    create();
    add_from_threads_while(nap);
}

CASE(each_runs_once_with_a_host) {
    create();
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
    add_from_threads_while(compute);
}

CASE(each_runs_once_with_a_dedicated_owner) {
    create();
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), 0);
    add_from_threads_while(nap);
}

CASE(each_runs_once_while_owners_change) {
    create();
    add_from_threads_while(change_owner);
}

static void *call_until_served_by(void *thread) {
    COMPUTE_UNTIL(call(whose_thread, 0) == (long)thread);
    finished++;
    return NULL;
}

static bool has_two_cores(void) {
    cpu_set_t cores;
    MUST(sched_getaffinity(0, sizeof cores, &cores));
    return CPU_COUNT(&cores) > 1;
}

/* Caller and owner must run at the same moment. */
static void prepare_to_meet(void) {
    if (!has_two_cores())
        _exit(0);
}

static void pin_to_nth_core(int n) {
    cpu_set_t cores, one = {0};
    MUST(sched_getaffinity(getppid(), sizeof cores, &cores));
    int core = 0;
    for (; !CPU_ISSET(core, &cores) || n > 0; core++)
        n -= CPU_ISSET(core, &cores) != 0;
    CPU_SET(core, &one);
    MUST(sched_setaffinity(0, sizeof one, &one));
}

static void serve_one_call(void) {
    finished = 0;
    pin_to_nth_core(1);
    pthread_t caller = start_thread(call_until_served_by, (void *)pthread_self());
    pin_to_nth_core(0);
    COMPUTE_UNTIL(finished);
    join_thread(caller);
}

CASE(a_computing_host_serves_again_after_it_has_blocked_or_idled) {
    prepare_to_meet();
    create();
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
    serve_one_call();
    join_thread(start_thread(add_many, NULL));
    check_added(CALLS);
    serve_one_call();
    long end = now_ms() + 20;
    COMPUTE_UNTIL(now_ms() > end);
    serve_one_call();
}

CASE(a_dedicated_owner_sleeps_and_serves_again) {
    prepare_to_meet();
    create();
    pin_to_nth_core(1);
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), 0);
    pin_to_nth_core(0);
    for (int i = 0; i < 2; i++) {
        COMPUTE_UNTIL(call(whose_thread, 0) != (long)pthread_self());
        SLEEP_UNTIL(count_tasks_with("ferry-owner\nUmask:") && count_tasks_with("State:\tS"));
    }
    CHECK_EQUAL(ferry_delegate_destroy(delegate), 0);
    SLEEP_UNTIL(count_tasks_with("ferry-owner") == 0);
}

static void *host_and_end(void *unused) {
    static volatile long firings;
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
    CHECK_EQUAL(ferry_interrupt_register(50000, count, (void *)&firings), 0);
    COMPUTE_UNTIL(firings > 3);
    return unused;
}

CASE(a_host_that_ends_strands_nobody_and_can_be_replaced) {
    create();
    join_thread(start_thread(host_and_end, NULL));
    CHECK_EQUAL(call(whose_thread, 0), pthread_self());
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
    CHECK_EQUAL(ferry_delegate_destroy(delegate), 0);
}

static struct ferry_delegate *shards[2];
static long shard_totals[2];

static void *host_one_and_call_other(void *own) {
    long one = 1;
    CHECK_EQUAL(ferry_delegate_host(shards[own != NULL], 0), 0);
    for (int i = 0; i < CALLS; i++)
        CHECK_EQUAL(ferry_delegate_call(shards[own == NULL], add, &one, sizeof one, NULL), 0);
    return NULL;
}

CASE(two_hosts_call_each_other) {
    for (int i = 0; i < 2; i++)
        CHECK_EQUAL(ferry_delegate_create(&shards[i], &shard_totals[i]), 0);
    pthread_t other = start_thread(host_one_and_call_other, shards);
    host_one_and_call_other(NULL);
    join_thread(other);
    CHECK(shard_totals[0] == CALLS && shard_totals[1] == CALLS);
}

static void add_in_handler(void *calls) {
    tickets += call(add, 1);
    *(volatile long *)calls += 1;
}

CASE(a_handler_calls_while_its_thread_does) {
    static volatile long calls;
    create();
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), 0);
    CHECK_EQUAL(ferry_interrupt_register(2000, add_in_handler, (void *)&calls), 0);
    add_many(NULL);
    COMPUTE_UNTIL(calls > 100);
    ferry_interrupt_unregister();
    check_added(CALLS + calls);
}

static int gate[2];
static atomic_int arrived;

static long block(void *data, const void *arguments) {
    (void)data, (void)arguments;
    arrived++;
    return read(gate[0], &(char){0}, 1);
}

static void *call_block(void *unused) {
    CHECK_EQUAL(call(block, 0), 1);
    return unused;
}

static void *add_once(void *unused) {
    tickets += call(add, 1);
    return unused;
}

CASE(more_callers_than_lines_sleep_behind_a_long_function) {
    pthread_t threads[260];
    create();
    MUST(pipe(gate));
    pthread_t blocker = start_thread(call_block, NULL);
    SLEEP_UNTIL(arrived);
    for (int i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start_thread(add_once, NULL);
    SLEEP_UNTIL(count_tasks_with("State:\tS") >= COUNT_OF(threads) + 1);
    MUST(write(gate[1], "", 1));
    join_thread(blocker);
    for (int i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
    check_added(COUNT_OF(threads));
}

static void expect_success_of_child(void) {
    int status = -1;
    MUST(wait(&status));
    CHECK_EQUAL(status, 0);
}

static long fork_behind_a_request(void *data, const void *thread) {
    (void)data;
    **(pthread_t *const *)thread = start_blocking_thread(add_once, NULL);
    return MUST(fork());
}

CASE(a_child_has_no_thread_and_none_of_the_others_requests) {
    create();
    pthread_t thread;
    if (call(fork_behind_a_request, (long)&thread) == 0) {
        CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
        long end = now_ms() + 5;
        COMPUTE_UNTIL(now_ms() > end);
        _exit(call(add, 0) != 0);
    }
    expect_success_of_child();
    join_thread(thread);
    check_added(1);
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), 0);
    if (MUST(fork()) == 0)
        _exit(call(add, 1) != 2 || ferry_delegate_destroy(delegate));
    expect_success_of_child();
}

static pthread_t host;
static volatile pid_t child = -1;

static long fork_on_host(void *data, const void *arguments) {
    (void)arguments;
    if (pthread_equal(pthread_self(), host) && ++*(long *)data == 1)
        child = MUST(fork());
    return total;
}

static void *call_until_forked(void *unused) {
    COMPUTE_UNTIL(call(fork_on_host, 0));
    return unused;
}

CASE(a_child_does_not_repeat_the_request_that_forked_it) {
    prepare_to_meet();
    create();
    host = pthread_self();
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
    pin_to_nth_core(1);
    pthread_t caller = start_thread(call_until_forked, NULL);
    pin_to_nth_core(0);
    COMPUTE_UNTIL(child >= 0);
    if (child == 0) {
        long end = now_ms() + 5;
        COMPUTE_UNTIL(now_ms() > end);
        _exit(call(add, 0) != 1);
    }
    expect_success_of_child();
    join_thread(caller);
}

static long compare_bytes(void *expected, const void *arguments) {
    return memcmp(expected, arguments, FERRY_DELEGATE_ARGUMENT_BYTES);
}

CASE(all_argument_bytes_arrive) {
    char bytes[FERRY_DELEGATE_ARGUMENT_BYTES];
    CHECK_EQUAL(ferry_delegate_create(&delegate, bytes), 0);
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), 0);
    for (int i = 0; i < CALLS; i++) {
        long result = -1;
        memset(bytes, i, sizeof bytes);
        CHECK_EQUAL(ferry_delegate_call(delegate, compare_bytes, bytes, sizeof bytes, &result), 0);
        CHECK_EQUAL(result, 0);
    }
}

static long nest(void *data, const void *arguments) {
    (void)data, (void)arguments;
    CHECK_EQUAL(ferry_delegate_destroy(delegate), -EDEADLK);
    return ferry_delegate_call(delegate, whose_thread, NULL, 0, NULL);
}

static void *meddle(void *unused) {
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), -EBUSY);
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, -1), -EBUSY);
    CHECK_EQUAL(ferry_delegate_destroy(delegate), -EBUSY);
    return unused;
}

CASE(refusals) {
    char large[FERRY_DELEGATE_ARGUMENT_BYTES + 1] = {0};
    create();
    CHECK_EQUAL(ferry_delegate_call(delegate, add, large, sizeof large, NULL), -E2BIG);
    CHECK_EQUAL(ferry_delegate_call(delegate, NULL, NULL, 0, NULL), -EINVAL);
    CHECK_EQUAL(ferry_delegate_call(NULL, add, NULL, 0, NULL), -EINVAL);
    CHECK_EQUAL(call(nest, 0), -EDEADLK);
    CHECK_EQUAL(ferry_delegate_host(delegate, FERRY_INTERRUPT_SHORTEST - 1), -EINVAL);
    CHECK_EQUAL(ferry_delegate_dedicate(delegate, 1 << 20), -EINVAL);
    CHECK_EQUAL(ferry_delegate_host(delegate, 0), 0);
    join_thread(start_thread(meddle, NULL));
}
