/* How threads end, and processes through them. */
#include "cancellation.h"
#include "pairs.h"
#include "steps.h"
#include "support/tasks.h"

#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>

static struct pair pair;
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void wait_in_read(void) {
    expect_text(pair.near, "hello");
}

static void wait_in_poll(void) {
    poll(&(struct pollfd){.fd = pair.near, .events = POLLIN}, 1, -1);
}

static void wait_in_sleep(void) {
    pause_ms(PATIENCE_MS);
}

static void wait_in_semaphore(void) {
    sem_t semaphore;
    MUST(sem_init(&semaphore, false, 0));
    sem_wait(&semaphore);
}

static void unlock(void *) {
    CHECK_EQUAL(pthread_mutex_unlock(&mutex), 0);
}

static void wait_in_condition(void) {
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    CHECK_EQUAL(pthread_mutex_lock(&mutex), 0);
    pthread_cleanup_push(unlock, NULL);
    pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(false);
}

THREAD_SCENARIO(cancellation_points_run_clean_ups) {
    static void (*const waits[])(void) = {wait_in_read, wait_in_poll, wait_in_sleep,
                                          wait_in_semaphore, wait_in_condition};
    pair = tcp_pair(stage);
    for (int i = 0; i < COUNT_OF(waits); i++)
        expect_clean_cancellation(waits[i], await_quiet);
    CHECK_EQUAL(pthread_mutex_trylock(&mutex), 0);
    later(say_hello, pair.far);
    wait_in_read();
}

static atomic_bool got_through;

static void read_with_cancellation_off(void) {
    CHECK_EQUAL(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL), 0);
    wait_in_read();
    got_through = true;
    CHECK_EQUAL(pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL), 0);
    wait_in_read();
}

static void await_quiet_and_say_hello_later(void) {
    await_quiet();
    later(say_hello, pair.far);
}

THREAD_SCENARIO(cancellation_waits_while_disabled) {
    pair = tcp_pair(stage);
    expect_clean_cancellation(read_with_cancellation_off, await_quiet_and_say_hello_later);
    CHECK(got_through);
}

static atomic_bool spinning;

static void spin_cancellably(void) {
    allow_cancellation_anywhere();
    nap();
    for (spinning = true; spinning;)
        ;
}

static void await_spinning(void) {
    SLEEP_UNTIL(spinning);
}

THREAD_SCENARIO(cancellation_ends_a_computation) {
    for (int round = 0; round < 10; round++) {
        spinning = false;
        expect_clean_cancellation(spin_cancellably, await_spinning);
    }
}

#define THREADS 200

static pthread_key_t key;
static atomic_int destroyed;

static void sleep_and_count(void *) {
    nap();
    destroyed++;
}

static void *sleep_and_end(void *value) {
    CHECK_EQUAL(pthread_setspecific(key, &key), 0);
    nap();
    if ((long)value % 4 == 0)
        pthread_exit(value);
    return value;
}

/* glibc gives the stack and thread pointer of each to one of the next. */
THREAD_SCENARIO(threads_are_joined_or_detached) {
    CHECK_EQUAL(pthread_key_create(&key, sleep_and_count), 0);
    for (long i = 0; i < THREADS; i++) {
        pthread_t thread = start_thread(sleep_and_end, (void *)i);
        void *result = (void *)i;
        CHECK_EQUAL(i % 3 ? pthread_join(thread, &result) : pthread_detach(thread), 0);
        CHECK_EQUAL(result, i);
    }
    SLEEP_UNTIL(destroyed == THREADS);
    SLEEP_UNTIL(count_tasks_with("") < 10);
}

static pthread_t main_thread;

static void *outlive_main(void *connection) {
    join_thread(main_thread);
    pause_ms(1);
    expect_text((long)connection, "ping");
    send_text((long)connection, "last words");
    return NULL;
}

/* The process ends with its last thread, so no carrier may keep it alive. */
static void end_main_first(struct stage *stage) {
    main_thread = pthread_self();
    start_thread(outlive_main, (void *)(long)stage->connection);
    pause_ms(1);
    pthread_exit(NULL);
}

static void ping_and_hear_last_words(struct stage *stage) {
    pause_ms(SHORT_MS);
    send_text(stage->connection, "ping");
    expect_text_and_end(stage->connection, "last words");
}

SCENARIO(main_thread_ends_first, end_main_first, ping_and_hear_last_words, .in_child = true)

static int last_connection;

static void say_last_words(void) {
    pause_ms(1);
    send_text(last_connection, "last words");
}

static void exit_or_sleep(int index) {
    if (index)
        nap_for_ever();
    expect_text(last_connection, "ping");
    exit(0);
}

static void exit_from_a_thread(struct stage *stage) {
    last_connection = stage->connection;
    CHECK_EQUAL(atexit(say_last_words), 0);
    run_threads(4, exit_or_sleep);
}

SCENARIO(thread_ends_the_process, exit_from_a_thread, ping_and_hear_last_words, .in_child = true)
