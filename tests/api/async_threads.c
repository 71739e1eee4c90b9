/* The system call threads: where they run, how many there are, and what they spare the poster. */
#include "api/affinity.h"
#include "api/posts.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/text_files.h"
#include "support/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

#define POSTERS 16
#define POSTS_EACH 200
#define SYSCALL_INSTRUCTION_SIZE 2

static volatile char selector;

static void allow_and_retry(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] -= SYSCALL_INSTRUCTION_SIZE;
}

/* Unlike strace, Syscall User Dispatch can be switched on without a pause that ends the load. */
static bool load_makes_system_call(void) {
    post_load(1000);
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    post_load(5000);
    bool trapped = selector == SYSCALL_DISPATCH_FILTER_ALLOW;
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    return trapped;
}

SOLO_SCENARIO(async_makes_no_system_call) {
    CHECK_EQUAL(ferry_async_set_cores(FORMAT("%d", last_core())), 0);
    move_to_core(first_core());
    struct sigaction action = {.sa_sigaction = allow_and_retry, .sa_flags = SA_SIGINFO};
    MUST(sigaction(SIGSYS, &action, NULL));
    MUST(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &selector));
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    getppid();
    CHECK_EQUAL(selector, SYSCALL_DISPATCH_FILTER_ALLOW);
    /* A round in which either thread loses its core does need a wake-up. */
    COMPUTE_UNTIL(!load_makes_system_call());
}

static void expect_service_from(int core, int other_core) {
    SLEEP_UNTIL((post_load(1), count_tasks_pinned_to(core) && !count_tasks_pinned_to(other_core)));
}

SOLO_SCENARIO(async_cores_by_default) {
    expect_service_from(last_core(), first_core());
}

SOLO_SCENARIO(async_cores_by_variable_then_call) {
    expect_service_from(first_core(), last_core());
    CHECK_EQUAL(ferry_async_set_cores(FORMAT("%d", last_core())), 0);
    expect_service_from(last_core(), first_core());
}

SOLO_SCENARIO(async_threads_sleep_and_end) {
    CHECK_EQUAL(count_syscall_threads(), 0);
    post_load(1000);
    CHECK(count_syscall_threads() > 0);
    expect_idle_process();
    post_load(1);
    SLEEP_UNTIL(count_syscall_threads() == 0);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getpid), getpid());
}

static atomic_bool load_is_over;

static void *keep_posting(void *unused) {
    while (!load_is_over) {
        struct ferry_entry *entries[FERRY_PAGE_ENTRIES];
        for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
            entries[i] = POST(SYS_access, (long)".", F_OK);
        for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
            CHECK_EQUAL(collect_entry(entries[i]), 0);
    }
    return unused;
}

static int cores_served(void) {
    return (count_tasks_pinned_to(first_core()) > 0) + (count_tasks_pinned_to(last_core()) > 0);
}

SOLO_SCENARIO(async_threads_follow_load) {
    CHECK_EQUAL(ferry_async_set_cores(FORMAT("%d,%d", first_core(), last_core())), 0);
    SLEEP_UNTIL((post_load(1), cores_served() == 1));
    pthread_t threads[POSTERS];
    for (int i = 0; i < POSTERS; i++)
        threads[i] = start_thread(keep_posting, NULL);
    SLEEP_UNTIL(cores_served() == 2);
    load_is_over = true;
    for (int i = 0; i < POSTERS; i++)
        join_thread(threads[i]);
    REPEAT_UNTIL((post_load(1), cores_served() == 1), pause_ms(10));
}

static void *write_own_file(void *unused) {
    char stream[POSTS_EACH * 10];
    struct ferry_entry *entries[POSTS_EACH];
    int file = create_records_file(FORMAT("file-%d", gettid()), 0);
    fill_records(stream, 0, sizeof stream);
    for (int i = 0; i < POSTS_EACH; i++)
        entries[i] = POST(SYS_write, file, (long)&stream[i * 10], 10);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_lseek, file, 0, SEEK_SET), 0);
    for (int i = 0; i < POSTS_EACH; i++)
        CHECK_EQUAL(collect_entry(entries[i]), 10);
    expect_records(file, 0, sizeof stream, false);
    MUST(close(file));
    return unused;
}

/* Later threads get the pages of those that have ended. */
SOLO_SCENARIO(async_many_posters) {
    for (int round = 0; round < 5; round++)
        start_and_join(POSTERS, write_own_file);
}
