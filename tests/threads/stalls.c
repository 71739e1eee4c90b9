/* A thread that holds up its carrier does not hold up the others. */
#include "steps.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* More pairs than carriers, so that some opener has its partner waiting behind it. */
#define PAIRS 3

static pthread_barrier_t barrier;

static void open_one_end(int index) {
    char name[] = {(char)('a' + (index / 2)), '\0'};
    CHECK(mkfifo(name, 0600) == 0 || errno == EEXIST);
    pthread_barrier_wait(&barrier);
    if (index % 2)
        pause_ms(1);
    int end = MUST(open(name, index % 2 ? O_WRONLY : O_RDONLY));
    if (index % 2)
        say_hello(end);
    else
        expect_hello(&end);
}

SOLO_SCENARIO(fifo_open_does_not_block_its_partner) {
    CHECK_EQUAL(pthread_barrier_init(&barrier, NULL, 2 * PAIRS), 0);
    run_threads(2 * PAIRS, open_one_end);
}

THREAD_SCENARIO(fifo_open_is_interrupted) {
    count_signal(SIGUSR1, 0);
    MUST(mkfifo("fifo", 0600));
    nap();
    later(interrupt, gettid());
    CHECK_FAILS(open("fifo", O_RDONLY), EINTR);
    CHECK_EQUAL(signals_here, 1);
}

static void connect_and_say_hello(int) {
    say_hello(connect_to_board_port(false));
}

static void unlock_file(int file) {
    MUST(flock(file, LOCK_UN));
}

THREAD_SCENARIO(other_blocking_calls_finish) {
    later(connect_and_say_hello, 0);
    expect_text(MUST(accept(stage->listener, NULL, NULL)), "hello");

    int ends[2];
    MUST(pipe(ends));
    later(say_hello, ends[1]);
    expect_text(ends[0], "hello");

    int holder = MUST(open("board", O_RDONLY));
    MUST(flock(holder, LOCK_EX));
    later(unlock_file, holder);
    MUST(flock(open("board", O_RDONLY), LOCK_EX));
}

static atomic_int naps;

static void compute_or_nap(int index) {
    nap();
    if (index) {
        COMPUTE_UNTIL(naps == 20);
        return;
    }
    for (pause_ms(SHORT_MS); naps < 20; naps++)
        nap();
}

SOLO_SCENARIO(computation_does_not_block_a_sleeper) {
    run_threads(1 + PAIRS, compute_or_nap);
}

static void call_or_nap(int index) {
    if (index)
        REPEAT_UNTIL(naps == 20, getppid());
    else
        compute_or_nap(0);
}

SOLO_SCENARIO(calls_that_never_block_do_not_block_a_sleeper) {
    run_threads(1 + PAIRS, call_or_nap);
}
