/* <ferry/async.h> on a thread that uses its interrupts. */
#include "interrupts/programs/cases.h"
#include "support/clock.h"
#include "support/sockets.h"
#include "support/tasks.h"
#include "support/threads.h"

#include <fcntl.h>
#include <ferry/async.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define PENDING (-9999)
#define FILL(...) fill((const long[7]){__VA_ARGS__})
#define START(result, ...) start(result, FILL(__VA_ARGS__))
#define RUN(...) run(FILL(__VA_ARGS__))

static int pair[2];
static char byte;

static void set_up(void) {
    CHECK_EQUAL(ferry_async_use_interrupts(0), 0);
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
}

static struct ferry_entry *fill(const long *call) {
    struct ferry_entry *entry;
    CHECK_EQUAL(ferry_async_take(&entry), 0);
    entry->number = (int)call[0];
    memcpy(entry->args, call + 1, sizeof entry->args);
    return entry;
}

static void store(long result, void *place) {
    CHECK_EQUAL(*(volatile long *)place, PENDING);
    *(volatile long *)place = result;
}

static void start(volatile long *result, struct ferry_entry *entry) {
    *result = PENDING;
    CHECK_EQUAL(ferry_async_submit_then(entry, store, (void *)result), 0);
}

/* Nothing but an interrupt can end this. */
static long await(const volatile long *result) {
    COMPUTE_UNTIL(*result != PENDING);
    return *result;
}

static long run(struct ferry_entry *entry) {
    static volatile long result;
    start(&result, entry);
    return await(&result);
}

/* Calls start in their order, so earlier ones have been tried after this. */
static void let_calls_start(void) {
    CHECK_EQUAL(RUN(SYS_getpid), getpid());
}

static void expect_one_thread(void) {
    CHECK_EQUAL(count_tasks_with("ferry-syscalls"), 0);
}

CASE(sockets_advance_during_a_computation_on_one_thread) {
    volatile long result;
    set_up();
    for (int i = 0; i < 600; i++) {
        START(&result, i % 2 ? SYS_read : SYS_recvfrom, pair[0], (long)&byte, 1);
        let_calls_start();
        CHECK_EQUAL(result, PENDING);
        errno = EDOM;
        CHECK_EQUAL(RUN(SYS_write, pair[1], (long)&i, 1), 1);
        CHECK_EQUAL(await(&result), 1);
        CHECK(byte == (char)i && errno == EDOM);
    }
    CHECK_EQUAL(RUN(SYS_close, pair[1]), 0);
    CHECK_EQUAL(RUN(SYS_read, pair[0], (long)&byte, 1), 0);
    CHECK_EQUAL(RUN(SYS_write, pair[0], (long)"", 1), -EPIPE); /* and no signal */
    expect_one_thread();
}

CASE(it_has_a_ring_unless_there_is_a_filter) {
    volatile long result;
    set_up();
    int lowest_free = MUST(dup(0));
    close(lowest_free);
    START(&result, SYS_read, pair[0], (long)&byte, 1);
    let_calls_start();
    CHECK_EQUAL(dup(0), lowest_free);
    bool has_ring = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; maps && fgets(line, sizeof line, maps);)
        has_ring |= strstr(line, "[io_uring]") != NULL;
    CHECK(maps && !fclose(maps));
    CHECK_EQUAL(has_ring, count_tasks_with("Seccomp:\t0") > 0);
}

static char sent[3 << 20], received[sizeof sent];

static void check_large_send(struct ferry_entry *entry) {
    volatile long first, second;
    start(&first, entry);
    START(&second, SYS_write, pair[0], (long)"!", 1);
    for (size_t done = 0; done < sizeof sent;)
        done += MUST(RUN(SYS_read, pair[1], (long)(received + done), sizeof sent - done));
    CHECK(!memcmp(sent, received, sizeof sent));
    CHECK_EQUAL(await(&first), sizeof sent);
    CHECK_EQUAL(await(&second), 1);
    expect_text(pair[1], "!");
}

CASE(a_blocking_send_sends_all_and_is_not_overtaken) {
    set_up();
    arc4random_buf(sent, sizeof sent);
    struct iovec pieces[] = {
        {sent, 7}, {sent, 0}, {sent + 7, 1 << 20}, {sent + 7 + (1 << 20), (2 << 20) - 7}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)};
    check_large_send(FILL(SYS_write, pair[0], (long)sent, sizeof sent));
    check_large_send(FILL(SYS_writev, pair[0], (long)pieces, COUNT_OF(pieces)));
    check_large_send(FILL(SYS_sendmsg, pair[0], (long)&message));
    expect_one_thread();
}

static long times_slept(void) {
    struct rusage usage;
    MUST(getrusage(RUSAGE_THREAD, &usage));
    return usage.ru_nvcsw;
}

static void start_stuck_send(volatile long *result) {
    START(result, SYS_write, pair[0], (long)sent, sizeof sent);
    let_calls_start();
    CHECK_EQUAL(*result, PENDING);
}

static void receive_all(const volatile long *result) {
    for (size_t done = 0; done < sizeof sent;)
        done += MUST(RUN(SYS_read, pair[1], (long)received, sizeof sent - done));
    CHECK_EQUAL(await(result), sizeof sent);
}

/* io_uring reports a half-closed socket at once, whatever it was asked. */
CASE(a_wait_for_room_sleeps_when_the_peer_has_stopped_sending) {
    volatile long result;
    set_up();
    MUST(shutdown(pair[1], SHUT_WR));
    start_stuck_send(&result);
    long before = times_slept();
    REPEAT_UNTIL(times_slept() > before + 3, ferry_async_wait_all(2));
    receive_all(&result);
}

static void limit_sends(long seconds, long microseconds) {
    struct timeval limit = {seconds, microseconds};
    MUST(setsockopt(pair[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit));
}

CASE(a_send_with_a_time_limit_goes_on_until_then) {
    volatile long result;
    set_up();
    limit_sends(1000, 0);
    start_stuck_send(&result);
    receive_all(&result);
    limit_sends(0, 1000);
    CHECK_BETWEEN(RUN(SYS_write, pair[0], (long)sent, sizeof sent), 1, sizeof sent - 1);
}

static void connect_narrow_tcp_pair(void) {
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
    set_option(listener, SOL_SOCKET, SO_RCVBUF, NARROW_BUFFER);
    MUST(bind(listener, (struct sockaddr *)&address, size));
    MUST(listen(listener, 1));
    MUST(getsockname(listener, (struct sockaddr *)&address, &size));
    pair[0] = MUST(socket(AF_INET, SOCK_STREAM, 0));
    set_option(pair[0], SOL_SOCKET, SO_SNDBUF, NARROW_BUFFER);
    MUST(connect(pair[0], (struct sockaddr *)&address, size));
    pair[1] = MUST(accept(listener, NULL, NULL));
}

CASE(a_reset_that_cuts_a_send_short_is_left_for_the_next_call) {
    volatile long result;
    set_up();
    connect_narrow_tcp_pair();
    start_stuck_send(&result);
    ferry_interrupt_disable();
    close_with_reset(pair[1]);
    MUST(poll(&(struct pollfd){pair[0], POLLIN, 0}, 1, -1));
    ferry_interrupt_enable();
    CHECK_BETWEEN(await(&result), 1, sizeof sent - 1);
    CHECK_EQUAL(RUN(SYS_read, pair[0], (long)&byte, 1), -ECONNRESET);
}

CASE(an_empty_vector_sends_no_message) {
    struct iovec pieces[] = {{sent, 0}, {sent, 1}};
    set_up();
    MUST(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair));
    CHECK_EQUAL(RUN(SYS_writev, pair[0], (long)pieces, 1), 0);
    CHECK_EQUAL(RUN(SYS_writev, pair[0], (long)pieces, 2), 1);
    CHECK_EQUAL(RUN(SYS_read, pair[1], (long)&byte, 1), 1);
}

CASE(a_file_that_is_partly_cached_is_read_whole) {
    enum { SIZE = 200 << 10 };
    set_up();
    arc4random_buf(sent, SIZE);
    int file = MUST(open(".", O_TMPFILE | O_RDWR, 0600));
    for (int done = 0; done < SIZE; done += 4096)
        CHECK_EQUAL(write(file, sent + done, 4096), 4096);
    MUST(fsync(file));
    MUST(lseek(file, 1, SEEK_SET));
    for (int i = 0; i < 2; i++) {
        memset(received, 0, SIZE);
        CHECK_EQUAL(posix_fadvise(file, 8192, 0, POSIX_FADV_DONTNEED), 0);
        CHECK_EQUAL(RUN(i ? SYS_pread64 : SYS_read, file, (long)received, SIZE, 1), SIZE - 1);
        CHECK(!memcmp(received, sent + 1, SIZE - 1));
        CHECK_EQUAL(lseek(file, 0, SEEK_CUR), SIZE);
    }
}

CASE(calls_that_would_not_wait_do_not) {
    set_up();
    CHECK_EQUAL(RUN(SYS_recvfrom, pair[0], (long)&byte, 1, MSG_DONTWAIT), -EAGAIN);
    set_nonblocking(pair[0], true);
    CHECK_EQUAL(RUN(SYS_read, pair[0], (long)&byte, 1), -EAGAIN);
    CHECK_BETWEEN(RUN(SYS_write, pair[0], (long)sent, sizeof sent), 1, sizeof sent - 1);
    CHECK_EQUAL(RUN(SYS_write, pair[0], (long)sent, sizeof sent), -EAGAIN);
    CHECK_EQUAL(RUN(SYS_write, pair[1], 8, 1), -EFAULT);
    CHECK_EQUAL(RUN(SYS_writev, pair[1], 8, 1), -EFAULT);
    CHECK_EQUAL(RUN(SYS_sendmsg, pair[1], 8), -EFAULT);
    CHECK_EQUAL(RUN(SYS_read, -1, (long)&byte, 1), -EBADF);
    CHECK_EQUAL(RUN(100000), -ENOSYS);
    expect_one_thread();
}

CASE(an_event_descriptor_needs_no_thread) {
    volatile long result;
    uint64_t value = 0;
    int event = MUST(eventfd(0, 0));
    set_up();
    START(&result, SYS_read, event, (long)&value, sizeof value);
    let_calls_start();
    MUST(eventfd_write(event, 7));
    CHECK(await(&result) == sizeof value && value == 7);
    expect_one_thread();
}

CASE(other_calls_go_to_threads_and_keep_their_order) {
    volatile long results[4];
    char text[8] = "";
    set_up();
    int file = MUST(open(".", O_TMPFILE | O_RDWR, 0600));
    START(&results[0], SYS_write, file, (long)"abc", 3);
    START(&results[1], SYS_lseek, file, 1, SEEK_SET);
    START(&results[2], SYS_read, file, (long)text, sizeof text);
    START(&results[3], SYS_pread64, file, (long)(text + 2), 1, 0);
    CHECK(await(&results[0]) == 3 && await(&results[1]) == 1);
    CHECK(await(&results[2]) == 2 && await(&results[3]) == 1);
    CHECK(!strcmp(text, "bca"));
    MUST(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000},
                    sizeof(struct timeval)));
    CHECK_EQUAL(RUN(SYS_read, pair[0], (long)&byte, 1), -EAGAIN);
}

CASE(a_call_that_blocks_a_thread_holds_up_no_other) {
    volatile long result;
    set_up();
    START(&result, SYS_recvfrom, pair[0], (long)received, 2, MSG_WAITALL);
    for (int i = 0; i < 2; i++) {
        let_calls_start();
        CHECK_EQUAL(result, PENDING);
        CHECK_EQUAL(RUN(SYS_write, pair[1], (long)"x", 1), 1);
    }
    CHECK_EQUAL(await(&result), 2);
}

CASE(a_whole_page_waits) {
    static volatile long results[FERRY_PAGE_ENTRIES];
    static int pairs[FERRY_PAGE_ENTRIES][2];
    set_up();
    for (int i = 0; i < FERRY_PAGE_ENTRIES; i++) {
        MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]));
        START(&results[i], SYS_read, pairs[i][0], (long)received, sizeof received);
    }
    CHECK_EQUAL(ferry_async_wait_all(1), -ETIMEDOUT);
    for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
        MUST(write(pairs[i * 7 % FERRY_PAGE_ENTRIES][1], sent, i * 7 % FERRY_PAGE_ENTRIES + 1));
    for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
        CHECK_EQUAL(await(&results[i]), i + 1);
    expect_one_thread();
}

static void *write_later(void *unused) {
    pause_ms(5);
    send_text(pair[1], "x");
    return unused;
}

CASE(waits_make_calls_and_run_callbacks_without_interrupts) {
    volatile long results[2];
    set_up();
    ferry_interrupt_disable();
    pthread_t writer = start_thread(write_later, NULL);
    START(&results[0], SYS_read, pair[0], (long)&byte, 1);
    START(&results[1], SYS_nanosleep, (long)&(struct timespec){0, 20000000});
    CHECK_EQUAL(ferry_async_wait_all(-1), 0);
    CHECK(results[0] == 1 && results[1] == 0);
    join_thread(writer);
    /* One entry, lent to a thread and used again at once. */
    for (int i = 0; i < 2 * FERRY_PAGE_ENTRIES; i++) {
        struct ferry_entry *entry = FILL(SYS_fsync, -1);
        for (int use = 0; use < 2; use++) {
            CHECK_EQUAL(ferry_async_submit(entry), 0);
            REPEAT_UNTIL(ferry_async_test(entry), ferry_async_wait(entry, i % 2));
        }
        CHECK_EQUAL(ferry_async_collect(entry), -EBADF);
    }
    CHECK_EQUAL(ferry_async_use_threads(), 0);
}

static void compute_undisturbed(long result, void *firings) {
    long before = *(volatile long *)firings;
    long end = now_ms() + 5;
    COMPUTE_UNTIL(now_ms() > end);
    CHECK(result > 0 && *(volatile long *)firings == before);
}

CASE(no_handler_starts_during_a_callback_in_a_wait) {
    static volatile long firings;
    CHECK_EQUAL(ferry_async_use_interrupts(UINT64_MAX), 0);
    CHECK_EQUAL(ferry_interrupt_register(2000, count, (void *)&firings), 0);
    CHECK_EQUAL(ferry_async_submit_then(FILL(SYS_getpid), compute_undisturbed, (void *)&firings),
                0);
    CHECK_EQUAL(ferry_async_wait_all(-1), 0);
}

static volatile long depth, links;

static void chain(long result, void *unused) {
    CHECK(result > 0 && depth == 0);
    depth = 1;
    links++;
    CHECK_EQUAL(ferry_async_submit_then(FILL(SYS_getpid), chain, unused), 0);
    struct ferry_entry *entry = FILL(SYS_getppid);
    CHECK_EQUAL(ferry_async_submit(entry), 0);
    CHECK_EQUAL(ferry_async_collect(entry), getppid());
    CHECK_EQUAL(ferry_async_use_threads(), -EBUSY);
    depth = 0;
}

CASE(an_endless_chain_neither_nests_nor_starves_the_program) {
    set_up();
    CHECK_EQUAL(ferry_async_submit_then(FILL(SYS_getpid), chain, NULL), 0);
    COMPUTE_UNTIL(links > 1000);
    CHECK_EQUAL(ferry_async_wait_all(2), -ETIMEDOUT);
}

CASE(a_child_has_its_calls_cancelled_and_can_make_new_ones) {
    volatile long result;
    set_up();
    START(&result, SYS_read, pair[0], (long)&byte, 1);
    let_calls_start();
    if (MUST(fork()) == 0) {
        CHECK_EQUAL(await(&result), -ECANCELED);
        START(&result, SYS_read, pair[1], (long)&byte, 1);
        let_calls_start();
        send_text(pair[0], "c");
        CHECK(await(&result) == 1 && byte == 'c');
        send_text(pair[1], "p");
        _exit(0);
    }
    CHECK(await(&result) == 1 && byte == 'p');
    int status = -1;
    MUST(wait(&status));
    CHECK_EQUAL(status, 0);
}

static void *post_and_end(void *unused) {
    static volatile long result;
    CHECK_EQUAL(ferry_async_use_interrupts(0), 0);
    ferry_interrupt_disable();
    START(&result, SYS_write, pair[0], (long)"last", 4);
    return unused;
}

CASE(the_end_of_a_thread_makes_its_calls) {
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    for (int i = 0; i < 3; i++) {
        join_thread(start_thread(post_and_end, NULL));
        expect_text(pair[1], "last");
    }
}

CASE(refusals) {
    volatile long result = PENDING;
    struct ferry_entry *entry = FILL(SYS_gettid);
    CHECK_EQUAL(ferry_async_submit_then(entry, store, NULL), -ENOTSUP);
    CHECK_EQUAL(ferry_async_use_interrupts(1), -EINVAL);
    set_up();
    CHECK_EQUAL(ferry_async_submit_then(entry, NULL, NULL), -EINVAL);
    CHECK_EQUAL(ferry_async_submit_then(entry, store, NULL), -EPERM);
    CHECK_EQUAL(ferry_async_collect(entry), -EPERM);
    entry = FILL(SYS_read, pair[0], (long)&byte, 1);
    start(&result, entry);
    CHECK_EQUAL(ferry_async_collect(entry), -EINVAL);
    CHECK_EQUAL(ferry_async_use_threads(), -EBUSY);
    send_text(pair[1], "x");
    CHECK_EQUAL(await(&result), 1);
    CHECK_EQUAL(ferry_async_use_threads(), 0);
    CHECK_EQUAL(ferry_async_submit(FILL(SYS_read, pair[0], (long)&byte, 1)), 0);
    CHECK_EQUAL(ferry_async_use_interrupts(0), -EBUSY);
}
