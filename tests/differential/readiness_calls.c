/* Registers, waits, reads and accepts at random, and traces the results. */
#include "differential/peer.h"
#include "differential/readiness_peer.h"
#include "differential/trace.h"
#include "support/clock.h"
#include "support/random.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/watch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define STEPS 3000
#define OPEN_CLIENTS 4
#define MOST_INPUT 40

/* Most registrations go into the main set, as a second one makes Ferry leave a socket alone. */
enum set { MAIN_SET, INNER_SET, OUTER_SET, SET_COUNT };

struct client {
    int index;
    int socket;
    long arrived; /* as bytes_received counts */
    bool ended;
    bool had_urgent_byte;
    bool nonblocking;
    bool after_short_read;
    enum set set;
    struct epoll_event registration; /* the last that was asked for */
};

static int sets[SET_COUNT];
static int listener;
static int client_count;

static void change_registration(const struct client *client, enum set set, int operation) {
    struct epoll_event event = client->registration;
    trace(client->index, "epoll_ctl %d in set %d, events %#x, data %" PRIu64 " = %s", operation,
          set, event.events, event.data.u64,
          describe(epoll_ctl(sets[set], operation, client->socket, &event)));
}

static void choose_registration(struct client *client) {
    static const uint32_t interests[] = {
        EPOLLIN, EPOLLIN, EPOLLIN, EPOLLIN | EPOLLOUT, 0, EPOLLIN | EPOLLRDHUP | EPOLLPRI};
    static const uint32_t triggers[] = {0, 0, 0, 0, EPOLLET, EPOLLONESHOT, EPOLLET | EPOLLONESHOT};
    client->registration.events = RANDOM_CHOICE(interests);
    client->registration.events |= RANDOM_CHOICE(triggers);
    client->registration.data.u64 = (10L * client->index) + random_one_in(4);
}

static void step_register(struct client *client) {
    static const int operations[] = {EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_MOD,
                                     EPOLL_CTL_DEL};
    enum set set = random_one_in(40) ? random_below(SET_COUNT) : (int)client->set;
    do {
        if (random_one_in(3))
            choose_registration(client);
        change_registration(client, set, RANDOM_CHOICE(operations));
    } while (random_one_in(2));
}

/* A change that is taken back, as when a server has briefly had something to send. */
static void step_change_and_restore(struct client *client) {
    struct epoll_event original = client->registration;
    bool removes = random_one_in(2);
    client->registration.events ^= EPOLLOUT;
    change_registration(client, client->set, removes ? EPOLL_CTL_DEL : EPOLL_CTL_MOD);
    client->registration = original;
    change_registration(client, client->set, removes ? EPOLL_CTL_ADD : EPOLL_CTL_MOD);
}

static void step_nest(struct client *client) {
    struct epoll_event event = {.events = EPOLLIN | (random_one_in(2) ? EPOLLET : 0),
                                .data.u64 = UINT32_MAX};
    MUST(epoll_ctl(sets[OUTER_SET], EPOLL_CTL_MOD, sets[INNER_SET], &event));
    trace(client->index, "the outer set watches the inner for %#x", event.events);
}

static int by_data(const void *one, const void *other) {
    const struct epoll_event *events[] = {one, other};
    return (events[0]->data.u64 > events[1]->data.u64) -
           (events[0]->data.u64 < events[1]->data.u64);
}

static void step_wait(struct client *client) {
    struct epoll_event events[OPEN_CLIENTS + 1];
    enum set set = random_one_in(2) ? MAIN_SET : random_below(SET_COUNT);
    int ready = MUST(epoll_wait(sets[set], events, COUNT_OF(events), 0));
    qsort(events, ready, sizeof *events, by_data); /* no order is promised */
    trace(client->index, "wait on set %d = %d", set, ready);
    for (int i = 0; i < ready; i++)
        trace(client->index, "  %" PRIu64 " has %#x", events[i].data.u64, events[i].events);
}

static void step_poll(struct client *client) {
    enum waiter waiter = random_one_in(2) ? BY_POLL : BY_SELECT;
    int descriptor = random_one_in(3) ? RANDOM_CHOICE(sets) : client->socket;
    trace(client->index, "waiter %d on %d = %#x", waiter, descriptor,
          wait_once(waiter, descriptor, POLLIN | POLLOUT | POLLPRI | POLLRDHUP, 0));
    if (descriptor == client->socket)
        client->after_short_read = false;
}

static ssize_t receive(const struct client *client, char *bytes, int length, int flags) {
    flags |= client->nonblocking ? 0 : MSG_DONTWAIT;
    return flags ? recv(client->socket, bytes, length, flags) : read(client->socket, bytes, length);
}

static void step_read(struct client *client) {
    static const int choices[] = {0, 0, 0, 0, 0, 0, MSG_DONTWAIT, MSG_PEEK};
    char bytes[8 * MOST_INPUT];
    int length = random_one_in(3) ? 1 + random_below(MOST_INPUT) : (int)sizeof bytes;
    /* A failed receive makes Ferry leave the socket's reads alone, so most have a reason. */
    int flags = random_one_in(client->had_urgent_byte ? 5 : 100) ? MSG_OOB : RANDOM_CHOICE(choices);
    ssize_t got = receive(client, bytes, length, flags);
    /* After a short read, what is left may seem not to have arrived. But only once. */
    if (got < 0 && errno == EAGAIN && client->after_short_read)
        got = receive(client, bytes, length, flags);
    const char *result = describe(got);
    client->after_short_read = got > 0 && got < length;
    trace(client->index, "receive %d, flags %#x = %s, digest %" PRIx64, length, flags, result,
          extend_digest(0, bytes, got));
}

static void step_arrival(struct client *client) {
    static const struct {
        int weight;
        enum deed deed;
    } arrivals[] = {{16, SEND_DATA}, {1, SEND_DATA_AND_FIN}, {2, SEND_URGENT_BYTE}};
    if (client->ended)
        return;
    enum deed deed = RANDOM_WEIGHTED(arrivals).deed;
    int length = deed == SEND_URGENT_BYTE ? 1 : 1 + random_below(MOST_INPUT);
    have_peer(deed, client->index, length);
    client->ended = deed == SEND_DATA_AND_FIN;
    client->had_urgent_byte |= deed == SEND_URGENT_BYTE;
    client->arrived += length + client->ended;
    client->after_short_read = false;
    COMPUTE_UNTIL(bytes_received(client->socket) == client->arrived);
    trace(client->index, "the peer's deed %d, %d bytes", deed, length);
}

static void step_request(struct client *client) {
    step_arrival(client);
    step_wait(client);
    step_read(client);
    if (random_one_in(2))
        send_text(client->socket, "reply");
    step_read(client);
}

static void step_blocking(struct client *client) {
    int on = !random_one_in(4);
    if (random_one_in(2))
        set_nonblocking(client->socket, on);
    else
        MUST(ioctl(client->socket, FIONBIO, &on));
    client->nonblocking = on;
    trace(client->index, "nonblocking %d, F_GETFL = %#x", on, fcntl(client->socket, F_GETFL));
}

static void step_option(struct client *client) {
    int name = random_one_in(2) ? TCP_NODELAY : TCP_CORK;
    int on = random_one_in(2);
    set_option(client->socket, IPPROTO_TCP, name, on);
    trace(client->index, "option %d is set to %d", name, on);
}

static void step_ask_kernel(struct client *client) {
    trace(client->index, "nodelay %d, cork %d, flags %#lx, %d bytes to read, at the mark %d",
          get_option(client->socket, IPPROTO_TCP, TCP_NODELAY),
          get_option(client->socket, IPPROTO_TCP, TCP_CORK), kernel_detail(client->socket, "flags"),
          queue_length(client->socket, FIONREAD), sockatmark(client->socket));
    client->after_short_read = false;
}

static void step_empty_accept(struct client *client) {
    trace(client->index, "accept = %s", describe(accept(listener, NULL, NULL)));
}

static void accept_client(struct client *client) {
    *client = (struct client){.index = client_count++, .nonblocking = !random_one_in(4)};
    client->set = random_one_in(3) ? INNER_SET : MAIN_SET;
    have_peer(CONNECT, client->index, 0);
    COMPUTE_UNTIL(queued_connections(listener) == 1);
    if (random_one_in(2))
        trace(client->index, "poll the listener = %#x", wait_once(BY_POLL, listener, POLLIN, 0));
    client->socket = MUST(accept4(listener, NULL, NULL, client->nonblocking ? SOCK_NONBLOCK : 0));
    trace(client->index, "accept = %d", client->socket);
    step_empty_accept(client);
    choose_registration(client);
    change_registration(client, client->set, EPOLL_CTL_ADD);
}

static void step_reconnect(struct client *client) {
    if (random_one_in(2))
        change_registration(client, client->set, EPOLL_CTL_DEL);
    trace(client->index, "close = %s", describe(close(client->socket)));
    accept_client(client);
}

static const struct {
    int weight;
    void (*take)(struct client *);
} steps[] = {
    {16, step_register},  {8, step_change_and_restore},
    {1, step_nest},       {30, step_wait},
    {8, step_poll},       {14, step_read},
    {8, step_arrival},    {30, step_request},
    {6, step_blocking},   {6, step_option},
    {3, step_ask_kernel}, {3, step_empty_accept},
    {4, step_reconnect},
};

static void make_readiness_calls(struct stage *stage) {
    trace_start();
    listener = stage->listener;
    set_nonblocking(listener, true);
    for (int set = 0; set < SET_COUNT; set++)
        sets[set] = MUST(epoll_create1(0));
    MUST(epoll_ctl(sets[OUTER_SET], EPOLL_CTL_ADD, sets[INNER_SET], &(struct epoll_event){0}));
    struct client clients[OPEN_CLIENTS];
    for (int i = 0; i < OPEN_CLIENTS; i++)
        accept_client(&clients[i]);
    step_nest(clients);
    for (int step = 0, current = 0; step < STEPS; step++) {
        if (random_one_in(3))
            current = random_below(OPEN_CLIENTS);
        RANDOM_WEIGHTED(steps).take(&clients[current]);
    }
    have_peer(STOP, 0, 0);
    trace_finish();
}

SCENARIO(readiness_calls, make_readiness_calls, do_deeds)
