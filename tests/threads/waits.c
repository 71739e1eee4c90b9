#include "waits.h"

#include "futex.h"
#include "pairs.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>

#define HOUR_MS 3600000

static struct pair pair;
static int epoll;
static atomic_int word;
static char byte;
static struct iovec piece = {&byte, 1};
static long limit_ms;

#define RELATIVE_LIMIT limit_from(0, &(struct timespec){0})
#define ABSOLUTE_LIMIT(clock) limit_from(read_clock_us(clock) + 1, &(struct timespec){0})

static struct timespec *limit_from(long start_us, struct timespec *limit) {
    *limit = timespec_of_us(start_us + (limit_ms * 1000));
    return limit_ms == FOREVER ? NULL : limit;
}

static enum ending ending_of_failure(long result, int time_out_error) {
    if (result == -1 && errno == EINTR)
        return INTERRUPTED;
    CHECK_FAILS(result, time_out_error);
    return TIMED_OUT;
}

static enum ending ending_of_transfer(long result) {
    return result == 1 ? WOKEN : ending_of_failure(result, EAGAIN);
}

static enum ending ending_of_futex(long result) {
    return result == 0 ? WOKEN : ending_of_failure(result, ETIMEDOUT);
}

static enum ending ending_of_sleep(long result) {
    if (result == 0)
        return TIMED_OUT;
    CHECK_FAILS(result, EINTR);
    return INTERRUPTED;
}

static enum ending ending_of_poll(long result) {
    if (result != 1)
        return ending_of_sleep(result);
    CHECK_EQUAL(recv(pair.near, &byte, 1, MSG_DONTWAIT), 1);
    return WOKEN;
}

static long select_near(bool precisely) {
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(pair.near, &readable);
    if (precisely)
        return syscall(SYS_pselect6, pair.near + 1, &readable, NULL, NULL, RELATIVE_LIMIT, NULL);
    struct timeval limit = {limit_ms / 1000, limit_ms % 1000 * 1000};
    return select(pair.near + 1, &readable, NULL, NULL, limit_ms == FOREVER ? NULL : &limit);
}

static long sleep_by(clockid_t clock, int flags) {
    errno = clock_nanosleep(clock, flags, flags ? ABSOLUTE_LIMIT(clock) : RELATIVE_LIMIT, NULL);
    return errno ? -1 : 0;
}

#define MESSAGE (&(struct msghdr){.msg_iov = &piece, .msg_iovlen = 1})
#define ENTRY (&(struct pollfd){.fd = pair.near, .events = POLLIN})
#define EVENT (&(struct epoll_event){0})
#define ANY FUTEX_BITSET_MATCH_ANY

/* X(name, family, call) */
#define CALLS(X)                                                                                 \
    X(read, RECEIVES, read(pair.near, &byte, 1))                                                 \
    X(readv, RECEIVES, readv(pair.near, &piece, 1))                                              \
    X(recv, RECEIVES, recv(pair.near, &byte, 1, 0))                                              \
    X(recvmsg, RECEIVES, recvmsg(pair.near, MESSAGE, 0))                                         \
    X(write, SENDS, write(pair.near, &byte, 1))                                                  \
    X(writev, SENDS, writev(pair.near, &piece, 1))                                               \
    X(send, SENDS, send(pair.near, &byte, 1, 0))                                                 \
    X(sendmsg, SENDS, sendmsg(pair.near, MESSAGE, 0))                                            \
    X(poll, POLLS, poll(ENTRY, 1, limit_ms))                                                     \
    X(ppoll, POLLS, ppoll(ENTRY, 1, RELATIVE_LIMIT, NULL))                                       \
    X(select, POLLS, select_near(false))                                                         \
    X(pselect, POLLS, select_near(true))                                                         \
    X(epoll_wait, POLLS, epoll_wait(epoll, EVENT, 1, limit_ms))                                  \
    X(epoll_pwait, POLLS, epoll_pwait(epoll, EVENT, 1, limit_ms, NULL))                          \
    X(nanosleep, SLEEPS, syscall(SYS_nanosleep, RELATIVE_LIMIT, NULL))                           \
    X(monotonic_sleep, SLEEPS, sleep_by(CLOCK_MONOTONIC, 0))                                     \
    X(real_sleep, SLEEPS, sleep_by(CLOCK_REALTIME, 0))                                           \
    X(monotonic_deadline, SLEEPS, sleep_by(CLOCK_MONOTONIC, TIMER_ABSTIME))                      \
    X(real_deadline, SLEEPS, sleep_by(CLOCK_REALTIME, TIMER_ABSTIME))                            \
    X(futex, FUTEXES, futex_wait(&word, 0, RELATIVE_LIMIT))                                      \
    X(monotonic_futex, FUTEXES, futex_wait_bits(&word, ANY, 0, ABSOLUTE_LIMIT(CLOCK_MONOTONIC))) \
    X(real_futex, FUTEXES,                                                                       \
      futex_wait_bits(&word, ANY, FUTEX_CLOCK_REALTIME, ABSOLUTE_LIMIT(CLOCK_REALTIME)))

#define X(name, family, call)     \
    static long by_##name(void) { \
        return call;              \
    }
CALLS(X)
#undef X

static const struct call {
    const char *name;
    enum family family;
    long (*make)(void);
} calls[] = {
#define X(name, family, call) {#name, family, by_##name},
    CALLS(X)
#undef X
};

static const struct {
    const char *name;
    enum ending (*ending_of)(long result);
} families[] = {
    [RECEIVES] = {"receives", ending_of_transfer}, [SENDS] = {"sends", ending_of_transfer},
    [POLLS] = {"polls", ending_of_poll},           [SLEEPS] = {"sleeps", ending_of_sleep},
    [FUTEXES] = {"futexes", ending_of_futex},
};

static const struct call *current;

void for_each_wait(struct stage *stage, void (*check)(enum family)) {
    const char *chosen = getenv("WAITS");
    CHECK(chosen);
    for (const struct call *call = calls; call < calls + COUNT_OF(calls); call++) {
        if (strcmp(families[call->family].name, chosen) != 0)
            continue;
        if (current)
            checkpoint();
        current = call;
        program_invocation_short_name = (char *)call->name;
        /* A full TCP socket can find room again by itself. */
        pair = call->family == SENDS ? unix_pair(SOCK_STREAM) : tcp_pair(stage);
        epoll = MUST(epoll_create1(0));
        MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, pair.near, &(struct epoll_event){.events = EPOLLIN}));
        check(call->family);
    }
    CHECK(current);
}

enum ending block(long milliseconds) {
    enum family family = current->family;
    limit_ms = family == SLEEPS && milliseconds == FOREVER ? HOUR_MS : milliseconds;
    if (family == SENDS)
        fill_socket(pair.near);
    if (family == RECEIVES || family == SENDS)
        set_time_limit(pair.near, family == SENDS ? SO_SNDTIMEO : SO_RCVTIMEO,
                       limit_ms == FOREVER ? 0 : limit_ms);
    return families[family].ending_of(current->make());
}

void wake(int) {
    if (current->family == FUTEXES)
        CHECK_EQUAL(futex_wake(&word, 1), 1);
    else if (current->family == SENDS)
        drain_socket(pair.far);
    else
        send_text(pair.far, "!");
}
