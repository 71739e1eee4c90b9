/* What a server's threads may do between a request and its reply. */
#include "cancellation.h"
#include "children.h"
#include "crowd.h"
#include "identity.h"
#include "pairs.h"
#include "support/records.h"
#include "unwinding.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/stat.h>

#define ROUNDS 200

CROWD_SCENARIO(load_is_served, NULL) {
    await_rounds(ROUNDS);
}

/* For tests that act on the process, and then see that it still serves. */
CROWD_SCENARIO(load_is_visited, NULL) {
    await_visit();
    await_rounds(ROUNDS);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void wait_in_each_way(void) {
    CHECK_EQUAL(pthread_mutex_lock(&mutex), 0);
    MUST(sched_yield());
    CHECK_EQUAL(pthread_mutex_unlock(&mutex), 0);
    nap();
    CHECK_EQUAL(poll(NULL, 0, 1), 0);
}

static void block_and_throw(int index, long round) {
    if (round % 8 == 0) {
        check_identity_across(wait_in_each_way);
        CHECK_EQUAL(throw_across_waits(nap, index), index);
    }
}

CROWD_SCENARIO(load_blocks_and_throws, block_and_throw) {
    await_rounds(ROUNDS);
}

static atomic_int signals_seen[CROWD_SIZE];

static void report_signals(int index, long) {
    signals_seen[index] = signals_here;
}

CROWD_SCENARIO(load_is_signalled, report_signals) {
    count_signal(SIGUSR1, SA_RESTART);
    for (int round = 1; round <= 20; round++) {
        for (int i = 0; i < CROWD_SIZE; i++)
            CHECK_EQUAL(pthread_kill(crowd[i], SIGUSR1), 0);
        await_rounds(10);
        for (int i = 0; i < CROWD_SIZE; i++)
            CHECK_EQUAL(signals_seen[i], round);
    }
}

#define GREETINGS 50

static struct pair talk;

/* Enough for one more thread to be borrowed, which the peer's rounds do not wait for. */
static void answer_greetings(void) {
    for (int round = 0; round < GREETINGS; round++) {
        expect_hello(&talk.near);
        say_hello(talk.near);
    }
    expect_hello(&talk.near);
}

static void greet(void) {
    for (int round = 0; round < GREETINGS; round++) {
        nap();
        say_hello(talk.far);
        expect_hello(&talk.far);
    }
}

static void cancel_under_load(struct stage *stage) {
    start_crowd(stage, NULL);
    talk = tcp_pair(stage);
    for (int round = 0; round < 5; round++)
        expect_clean_cancellation(answer_greetings, greet);
    end_crowd();
}

SCENARIO(load_goes_on_past_a_cancellation, cancel_under_load, load_crowd)

static void start_children_now_and_then(int index, long round) {
    if (round % 50 == 49 && index == round % CROWD_SIZE)
        start_each_kind_of_child();
}

CROWD_SCENARIO(load_starts_children, start_children_now_and_then) {
    await_rounds(ROUNDS);
}

#define PAGE_SIZE 512

static void read_page(int, long) {
    struct stat status;
    MUST(stat("page", &status));
    int page = MUST(open("page", O_RDONLY));
    MUST(sched_yield());
    expect_records(page, 0, PAGE_SIZE, false);
    expect_end(page);
    MUST(close(page));
}

static void serve_page(struct stage *stage) {
    MUST(close(create_records_file("page", PAGE_SIZE)));
    start_crowd(stage, read_page);
    await_rounds(ROUNDS);
    end_crowd();
}

SCENARIO(load_reads_a_file, serve_page, load_crowd)

static atomic_bool page_is_wanted;

static void read_and_change_page(int index, long round) {
    if (!page_is_wanted)
        return;
    read_page(index, round);
    if (index == 0 && round % 10 == 0)
        MUST(chmod("page", 0600));
}

static char bulk[1 << 20];

static void *empty_pipe_after_a_while(void *end) {
    await_rounds(5 * ROUNDS);
    rest_ms(LONG_MS); /* the kernel takes its time over closing a ring */
    read_exactly(*(int *)end, bulk, sizeof bulk);
    return NULL;
}

/* The main thread's look-ups give it a ring, whose closing would cut its write short. */
static void write_while_carriers_take_over_look_ups(struct stage *stage) {
    MUST(close(create_records_file("page", PAGE_SIZE)));
    start_crowd(stage, read_and_change_page);
    for (long end = now_ms() + LONG_MS; now_ms() < end;)
        read_page(0, 0);
    int ends[2];
    MUST(pipe(ends));
    pthread_t reader = start_thread(empty_pipe_after_a_while, &ends[0]);
    page_is_wanted = true;
    CHECK_EQUAL(write(ends[1], bulk, sizeof bulk), sizeof bulk);
    join_thread(reader);
    end_crowd();
}

SCENARIO(load_leaves_a_blocked_write_whole, write_while_carriers_take_over_look_ups, load_crowd)

static atomic_bool computing;

static void *get_borrowed_and_compute(void *) {
    answer_greetings();
    computing = true;
    compute_us(1000000);
    computing = false;
    return NULL;
}

static void compute_under_load(struct stage *stage) {
    start_crowd(stage, NULL);
    talk = tcp_pair(stage);
    pthread_t thread = start_thread(get_borrowed_and_compute, NULL);
    greet();
    rest_ms(1);
    say_hello(talk.far);
    REST_UNTIL(computing);
    await_rounds(10);
    CHECK(computing);
    join_thread(thread);
    end_crowd();
}

SCENARIO(load_goes_on_past_a_computation, compute_under_load, load_crowd)

/* Too briefly for the watchdog, and so often that the carrier always has a thread to run. */
static void *work_in_bursts(void *) {
    for (int wait = 0; wait < 20; wait++)
        CHECK_EQUAL(poll(NULL, 0, 1), 0);
    while (computing) {
        pause_us(20);
        compute_us(900);
    }
    return NULL;
}

CROWD_SCENARIO(load_goes_on_past_bursts_of_work, NULL) {
    pause_load();
    computing = true;
    pthread_t workers[] = {start_thread(work_in_bursts, NULL), start_thread(work_in_bursts, NULL)};
    rest_ms(LONG_MS);
    long began = now_ms();
    resume_load();
    await_rounds(20);
    CHECK_BETWEEN(now_ms() - began, 0, 5000);
    computing = false;
    for (int i = 0; i < COUNT_OF(workers); i++)
        join_thread(workers[i]);
}

static void *get_borrowed_and_crash(void *) {
    answer_greetings();
    *(volatile int *)bad_pointer = 1;
    return NULL;
}

static void crash_under_load(struct stage *stage) {
    pid_t child = MUST(fork());
    if (child == 0) {
        start_crowd(stage, NULL);
        talk = tcp_pair(stage);
        pthread_t thread = start_thread(get_borrowed_and_crash, NULL);
        greet();
        pause_load(); /* carriers outlast it for a while */
        say_hello(talk.far);
        join_thread(thread);
    }
    expect_child_end(child, SIGSEGV);
    end_load();
    await_visit();
}

SCENARIO(load_ends_in_a_crash, crash_under_load, load_crowd)

#define IDLE_MS 500

static void expect_no_cpu_use(void) {
    long before = read_clock_us(CLOCK_PROCESS_CPUTIME_ID);
    rest_ms(IDLE_MS);
    CHECK_BETWEEN(read_clock_us(CLOCK_PROCESS_CPUTIME_ID) - before, 0, IDLE_MS * 1000 / 50);
}

CROWD_SCENARIO(load_pauses, NULL) {
    pause_load();
    await_visit();
    expect_no_cpu_use();
    resume_load();
    await_visit();
}
