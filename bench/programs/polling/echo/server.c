#include "bench/programs/polling/setup.h"
#include "echo.h"
#include "examples/work.h"

#include <errno.h>
#include <ferry/async.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>

static struct connection {
    int fd;
    uint64_t message[MESSAGE_BYTES / sizeof(uint64_t)];
} connections[CONNECTIONS];
static long rounds_each;
static int epoll;

static void prepare_reply(struct connection *connection) {
    connection->message[1] = work(connection->message[0], rounds_each);
}

static void post(int number, struct connection *connection, long size, void (*then)(long, void *)) {
    struct ferry_entry *entry;
    if (ferry_async_take(&entry))
        errx(1, "no entry");
    *entry =
        (struct ferry_entry){number, .args = {connection->fd, (long)connection->message, size}};
    ferry_async_submit_then(entry, then, connection);
}

static void on_request(long size, void *connection);

static void on_sent(long size, void *connection) {
    if (size > 0)
        post(SYS_read, connection, MESSAGE_BYTES, on_request);
}

static void on_request(long size, void *connection) {
    if (size <= 0)
        return;
    prepare_reply(connection);
    post(SYS_write, connection, size, on_sent);
}

static void start_interrupts(void) {
    if (ferry_async_use_interrupts(0))
        errx(1, "no interrupts");
    for (int i = 0; i < CONNECTIONS; i++)
        on_sent(1, &connections[i]);
}

/* Under any filter, as in a container, Ferry does without io_uring. */
static void start_filtered(void) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow}))
        err(1, "cannot install a filter");
    start_interrupts();
}

static void serve_ready(int milliseconds) {
    struct epoll_event events[CONNECTIONS];
    int count = epoll_wait(epoll, events, CONNECTIONS, milliseconds);
    for (int i = 0; i < count; i++) {
        struct connection *connection = events[i].data.ptr;
        long size = recv(connection->fd, connection->message, MESSAGE_BYTES, 0);
        prepare_reply(connection);
        if (size > 0)
            send(connection->fd, connection->message, size, MSG_NOSIGNAL);
    }
}

static void open_epoll(void) {
    epoll = epoll_create1(0);
    for (int i = 0; i < CONNECTIONS; i++)
        if (epoll_ctl(epoll, EPOLL_CTL_ADD, connections[i].fd,
                      &(struct epoll_event){EPOLLIN, {&connections[i]}}))
            err(1, "epoll");
}

static int patience_ms = -1;

static void *serve(void *unused) {
    for (;;)
        serve_ready(patience_ms);
    return unused;
}

static void start_thread(void) {
    pthread_t thread;
    open_epoll();
    if (pthread_create(&thread, NULL, serve, NULL))
        errx(1, "no thread");
}

static void start_polling_thread(void) {
    patience_ms = 0;
    start_thread();
}

static void on_signal(int number) {
    (void)number;
    int saved_errno = errno;
    serve_ready(0);
    errno = saved_errno;
}

static void start_timer(long period_ns) {
    timer_t timer;
    struct itimerspec period = {{0, period_ns}, {0, period_ns}};
    open_epoll();
    if (sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                  NULL) ||
        timer_create(CLOCK_MONOTONIC, NULL, &timer) || timer_settime(timer, 0, &period, NULL))
        err(1, "cannot start a timer");
}

static void start_fast_timer(void) {
    start_timer(50000);
}

static void start_slow_timer(void) {
    start_timer(500000);
}

void server_start(const char *way, const int *fds, long rounds) {
    static const char *const names[] = {"interrupts", "filtered",  "thread", "polling",
                                        "timer-50",   "timer-500", NULL};
    static void (*const starts[])(void) = {start_interrupts, start_filtered,
                                           start_thread,     start_polling_thread,
                                           start_fast_timer, start_slow_timer};
    for (int i = 0; i < CONNECTIONS; i++)
        connections[i].fd = fds[i];
    rounds_each = rounds;
    starts[choice_of(way, names)]();
}
