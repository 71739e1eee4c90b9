/* Handlers that run while a plan is under way. */
#include "cases.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>

#define MARKS 8

static int out;
static volatile sig_atomic_t handled;

/* Returns how many it wrote. */
APART static int write_numbers(int fd, int first, int count) {
    for (int i = 0; i < count; i++) {
        int number = first + i;
        if (write(fd, &number, sizeof number) != sizeof number)
            return i;
    }
    return count;
}

static void handle(int number, void (*handler)(int)) {
    MUST(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL));
}

static void set_timer(long microseconds) {
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL));
}

static void write_marks(__attribute__((unused)) int number) {
    handled += write_numbers(out, -MARKS, MARKS) == MARKS;
}

static void raise_once(void) {
    after_merged_call = NULL;
    raise(SIGALRM);
}

CASE(a_handler_writes_through_the_same_cluster) {
    int written = 0;
    out = new_file(O_WRONLY);
    handle(SIGALRM, write_marks);
    after_merged_call = raise_once;
    set_timer(500);
    while (handled < 50)
        written += write_numbers(out, written, 1000);
    set_timer(0);

    FILE *stream = fopen("file", "r");
    int next = 0;
    int marks = 0;
    for (int number; fread(&number, sizeof number, 1, stream);)
        CHECK_EQUAL(number,
                    number < 0 && marks < handled * MARKS ? marks++ % MARKS - MARKS : next++);
    CHECK_EQUAL(next, written);
    CHECK_EQUAL(marks, handled * MARKS);
}

static void count_signal(__attribute__((unused)) int number) {
    handled++;
}

CASE(a_signal_ends_the_write_that_waits) {
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    handle(SIGALRM, count_signal);
    set_timer(10000);
    int written = write_numbers(ends[0], 0, 10000000);
    CHECK_EQUAL(errno, EINTR);
    set_timer(0);
    close(ends[0]);

    FILE *stream = fdopen(ends[1], "r");
    for (int i = 0, number; i < written; i++)
        CHECK(fread(&number, sizeof number, 1, stream) && number == i);
    CHECK_EQUAL(getc(stream), EOF);
}

CASE(a_closed_peer_raises_one_signal) {
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    close(ends[1]);
    handle(SIGPIPE, count_signal);
    CHECK_EQUAL(write_numbers(ends[0], 0, 100), 0);
    CHECK_EQUAL(errno, EPIPE);
    CHECK_EQUAL(handled, 1);
}

static sigjmp_buf way_out;

static void jump_out(__attribute__((unused)) int number) {
    siglongjmp(way_out, 1);
}

/* More often than there are plans. */
CASE(a_handler_jumps_out) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_FSIZE, &limit));
    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){400, limit.rlim_max}));
    handle(SIGXFSZ, jump_out);
    for (int round = 0; round < 100; round++) {
        out = new_file(O_WRONLY);
        if (!sigsetjmp(way_out, 1))
            FAIL("%d writes went through", write_numbers(out, 0, 1000));
        CHECK_EQUAL(file_size(out), 400);
        close(out);
    }
    MUST(setrlimit(RLIMIT_FSIZE, &limit));
}
