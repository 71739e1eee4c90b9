/* Cancellation, and threads that share a descriptor. */
#include "cases.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define RECORD 24
#define WRITERS 4
#define RECORDS 3000

static int out;
static int cleanups;

APART static int write_records(int fd, char letter, long count) {
    char record[RECORD];
    memset(record, letter, sizeof record);
    for (long i = 0; i < count; i++)
        if (write(fd, record, sizeof record) != sizeof record)
            return -1;
    return 0;
}

static void count_cleanup(__attribute__((unused)) void *unused) {
    cleanups++;
}

static void *write_until_cancelled(void *cancels_itself) {
    pthread_cleanup_push(count_cleanup, NULL);
    if (cancels_itself) {
        write_records(out, 'a', 10);
        pthread_cancel(pthread_self());
    }
    write_records(out, 'b', 1000000);
    pthread_cleanup_pop(false);
    return NULL;
}

static pthread_t start(void *(*run)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, run, argument), 0);
    return thread;
}

static void *join(pthread_t thread) {
    void *result = NULL;
    CHECK_EQUAL(pthread_join(thread, &result), 0);
    return result;
}

CASE(a_pending_cancellation_comes_before_any_write) {
    out = new_file(O_WRONLY);
    CHECK(join(start(write_until_cancelled, &out)) == PTHREAD_CANCELED);
    CHECK_EQUAL(cleanups, 1);
    CHECK_EQUAL(file_size(out), 10 * RECORD);
}

/* More often than there are plans, so that one that is not given back would show. */
CASE(a_thread_that_waits_for_room_is_cancelled) {
    for (int round = 1; round <= 100; round++) {
        int ends[2];
        MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
        out = ends[0];
        pthread_t thread = start(write_until_cancelled, NULL);
        char byte;
        CHECK_EQUAL(recv(ends[1], &byte, 1, MSG_PEEK), 1);
        usleep(round % 4 * 500);
        CHECK_EQUAL(pthread_cancel(thread), 0);
        CHECK(join(thread) == PTHREAD_CANCELED);
        CHECK_EQUAL(cleanups, round);
        int held = 0;
        MUST(ioctl(ends[1], FIONREAD, &held));
        CHECK_EQUAL(held % RECORD, 0);
        close(ends[0]);
        close(ends[1]);
        if (round == 99)
            merged_calls = 0;
    }
}

static void *write_share(void *letter) {
    CHECK_EQUAL(write_records(out, *(char *)letter, RECORDS), 0);
    return NULL;
}

static void expect_whole_records(int fd) {
    int counts[WRITERS] = {0};
    FILE *stream = fdopen(fd, "r");
    for (int i = 0; i < WRITERS * RECORDS; i++) {
        char record[RECORD];
        CHECK_EQUAL(fread(record, RECORD, 1, stream), 1);
        CHECK(memcmp(record, record + 1, RECORD - 1) == 0);
        CHECK(++counts[record[0] - 'a'] <= RECORDS);
    }
}

static void start_writers(pthread_t *threads) {
    static char letters[] = "abcd";
    for (int i = 0; i < WRITERS; i++)
        threads[i] = start(write_share, &letters[i]);
}

static void join_writers(const pthread_t *threads) {
    for (int i = 0; i < WRITERS; i++)
        join(threads[i]);
}

CASE(threads_append_whole_records) {
    pthread_t threads[WRITERS];
    out = new_file(O_WRONLY | O_APPEND);
    start_writers(threads);
    join_writers(threads);
    expect_whole_records(MUST(open("file", O_RDONLY)));
}

/* Linux never splits a small write to a Unix socket, and shared logs rely on it. */
CASE(threads_send_whole_records) {
    pthread_t threads[WRITERS];
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    out = ends[0];
    MUST(setsockopt(out, SOL_SOCKET, SO_SNDBUF, &(int){5000}, sizeof(int)));
    start_writers(threads);
    expect_whole_records(ends[1]);
    join_writers(threads);
}

static char *message;

APART static void write_message(int fd, const char *text, int count) {
    for (int i = 0; i < count; i++)
        if (write(fd, "> ", 2) != 2 || write(fd, text, strlen(text)) < 0)
            return;
}

/* As another thread may, once it has seen the last write. */
static void reuse_message(void) {
    if (file_size(out) == 10 * 7)
        strcpy(message, "a longer one");
}

static void *do_nothing(void *result) {
    return result;
}

CASE(memory_is_reused_after_the_last_write) {
    out = new_file(O_WRONLY);
    message = strcpy(malloc(100), "hello");
    join(start(do_nothing, NULL));
    after_merged_call = reuse_message;
    write_message(out, message, 10);
    write_records(out, 'a', 10);
    CHECK_EQUAL(file_size(out), 10 * 7 + 10 * RECORD);
}
