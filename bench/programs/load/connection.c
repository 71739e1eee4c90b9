#include "connection.h"

#include "options.h"

#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int poller;
static SSL_CTX *tls_context;
static long losses;

void connections_set_up(void) {
    poller = epoll_create1(EPOLL_CLOEXEC);
    if (poller < 0)
        err(1, "epoll_create1");
    if (options.tls) {
        tls_context = SSL_CTX_new(TLS_client_method());
        if (!tls_context)
            errx(1, "cannot set up TLS");
        SSL_CTX_set_read_ahead(tls_context, 1);
        SSL_CTX_set_options(tls_context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    }
}

static void start_tls(struct connection *connection) {
    int on = 1;
    connection->tls = SSL_new(tls_context);
    if (!connection->tls || !SSL_set_fd(connection->tls, connection->socket) ||
        ioctl(connection->socket, FIONBIO, &on) != 0 ||
        setsockopt(connection->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) != 0)
        errx(1, "cannot start TLS");
    SSL_set_connect_state(connection->tls);
}

static void open_socket(struct connection *connection) {
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons(options.port),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct epoll_event interest = {.events = EPOLLIN, .data.ptr = connection};
    connection->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (connection->socket < 0 ||
        connect(connection->socket, (struct sockaddr *)&server, sizeof(server)) != 0 ||
        epoll_ctl(poller, EPOLL_CTL_ADD, connection->socket, &interest) != 0)
        err(1, "cannot connect to port %d", options.port);
    connection->has_been_answered = false;
    if (options.tls)
        start_tls(connection);
}

static void close_socket(struct connection *connection) {
    SSL_free(connection->tls);
    connection->tls = NULL;
    close(connection->socket);
    connection->state = CONNECTION_CLOSED;
}

/* Gives the result of SSL_read or SSL_write as recv or send would. */
static ssize_t tls_result(const struct connection *connection, int result) {
    switch (SSL_get_error(connection->tls, result)) {
    case SSL_ERROR_NONE:
        return result;
    case SSL_ERROR_ZERO_RETURN:
        return 0;
    case SSL_ERROR_WANT_READ:
        errno = EAGAIN;
        return -1;
    case SSL_ERROR_SYSCALL:
        return -1;
    default:
        errx(1, "the TLS stream is corrupt");
    }
}

static void send_request(struct connection *connection) {
    const char *request = connection->reply.exchange->request;
    int size = (int)connection->reply.exchange->request_size;
    ssize_t sent = connection->tls
                       ? tls_result(connection, SSL_write(connection->tls, request, size))
                       : send(connection->socket, request, size, 0);
    bool handshaking = sent < 0 && errno == EAGAIN;
    /* A broken connection is judged when its end is received. */
    bool broken = sent < 0 && (errno == EPIPE || errno == ECONNRESET);
    if (sent != size && !handshaking && !broken)
        errx(1, "cannot send a whole request");
    connection->state = handshaking ? CONNECTION_HANDSHAKING : CONNECTION_RECEIVING;
}

void connection_ask(struct connection *connection, const struct exchange *exchange) {
    if (connection->state == CONNECTION_CLOSED)
        open_socket(connection);
    reply_expect(&connection->reply, exchange);
    send_request(connection);
}

/* `error` is 0 for EOF. Returns whether the end completes a reply. */
static bool on_end(struct connection *connection, int error) {
    enum connection_state state = connection->state;
    close_socket(connection);
    if (state == CONNECTION_AWAITING_EOF && error == 0)
        return true;
    if (options.tolerant) {
        losses += state != CONNECTION_IDLE;
        return true;
    }
    bool between_replies = state == CONNECTION_IDLE || !reply_has_begun(&connection->reply);
    if (!options.retry || !connection->has_been_answered || !between_replies)
        errx(1, "a connection was lost (%s) after %zu of %zu bytes",
             error ? strerror(error) : "EOF", connection->reply.matched,
             connection->reply.exchange->reply_size);
    if (state != CONNECTION_IDLE)
        connection_ask(connection, connection->reply.exchange);
    return false;
}

/* Returns whether the reply is now complete. */
static bool on_readable(struct connection *connection) {
    static char buffer[1 << 18];
    if (connection->state == CONNECTION_HANDSHAKING) {
        send_request(connection);
        return false;
    }
    do {
        ssize_t size =
            connection->tls
                ? tls_result(connection, SSL_read(connection->tls, buffer, sizeof(buffer)))
                : recv(connection->socket, buffer, sizeof(buffer), MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN)
            break;
        if (size <= 0)
            return on_end(connection, size < 0 ? errno : 0);
        if (connection->state != CONNECTION_RECEIVING)
            errx(1, "%zd bytes arrived that nothing asked for", size);
        bool is_complete = reply_check(&connection->reply, buffer, size);
        if (connection->reply.is_refusal)
            return on_end(connection, 0);
        if (is_complete) {
            connection->has_been_answered = true;
            connection->state =
                connection->reply.closes ? CONNECTION_AWAITING_EOF : CONNECTION_IDLE;
        }
    } while (connection->tls && SSL_has_pending(connection->tls));
    return connection->state == CONNECTION_IDLE;
}

long connections_take_losses(void) {
    long taken = losses;
    losses = 0;
    return taken;
}

struct connection *connections_next_answered(int timeout_ms) {
    static struct epoll_event events[256];
    static int ready;
    static int next;
    if (next >= ready) {
        ready = epoll_wait(poller, events, sizeof(events) / sizeof(events[0]), timeout_ms);
        next = 0;
    }
    while (next < ready) {
        struct connection *connection = events[next++].data.ptr;
        bool had_asked = connection->state != CONNECTION_IDLE;
        if (on_readable(connection) && had_asked)
            return connection;
    }
    return NULL;
}
