#include "differential/output_calls.h"

#include "differential/control_calls.h"
#include "support/clock.h"
#include "support/random.h"
#include "support/records.h"
#include "support/sigpipe.h"

#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define SOURCE_SIZE 100000

enum call { WRITE, WRITEV, SEND, SENDMSG, SENDFILE_AT_OFFSET, SENDFILE_AT_POSITION };

static const char *const call_names[] = {
    "write", "writev", "send", "sendmsg", "sendfile at offset", "sendfile at position"};

/* Part of the source, to be sent by one kind of call. It may reach past the end of the file. */
struct transfer {
    enum call call;
    int socket;
    int flags;
    off_t offset;
    long length;
};

static char source[SOURCE_SIZE];
static int source_file;

void output_start(void) {
    fill_records(source, 0, sizeof source);
    source_file = create_records_file("source", SOURCE_SIZE);
}

static long random_length(void) {
    static const int limits[] = {1, 8, 100, 100, 100, 600, 600, 600, 3000, 3000, 20000, 80000};
    return random_below(limits[random_below(COUNT_OF(limits))]);
}

static ssize_t call_once(const struct transfer *transfer) {
    char *bytes = source + MIN(transfer->offset, SOURCE_SIZE);
    size_t length = transfer->length;
    size_t third = length / 3;
    struct iovec pieces[] = {{bytes, third}, {NULL, 0}, {bytes + third, length - third}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)};
    off_t offset = transfer->offset;
    ssize_t sent = -1;
    switch (transfer->call) {
    case WRITE:
        return write(transfer->socket, bytes, length);
    case WRITEV:
        return writev(transfer->socket, pieces, COUNT_OF(pieces));
    case SEND:
        return send(transfer->socket, bytes, length, transfer->flags);
    case SENDMSG:
        return sendmsg(transfer->socket, &message, transfer->flags);
    case SENDFILE_AT_OFFSET:
        sent = sendfile(transfer->socket, source_file, &offset, length);
        CHECK_EQUAL(offset, transfer->offset + MAX(sent, 0));
        break;
    case SENDFILE_AT_POSITION:
        sent = sendfile(transfer->socket, source_file, NULL, length);
        break;
    }
    return sent;
}

static void await_room(const struct connection *connection, int socket) {
    enum waiter waiter = connection->sent % WAITER_COUNT;
    CHECK(wait_once(waiter, socket, POLLOUT, PATIENCE_MS) & POLLOUT);
}

/* Goes on through short counts and EAGAIN. Returns the total, or -1. */
static long complete(struct connection *connection, struct transfer rest) {
    bool may_stop_short = connection->nonblocking || (rest.flags & MSG_DONTWAIT);
    long available = MAX(MIN(rest.length, SOURCE_SIZE - rest.offset), 0);
    for (long total = 0;;) {
        ssize_t sent = call_once(&rest);
        if (sent < 0 && errno == EAGAIN && may_stop_short && available > 0) {
            await_room(connection, rest.socket);
            continue;
        }
        if (sent < 0)
            return -1;
        long left = available - total;
        CHECK_BETWEEN(sent, may_stop_short ? MIN(left, 1) : left, left);
        if (sent > 0)
            connection->digest = extend_digest(connection->digest, source + rest.offset, sent);
        connection->sent += sent;
        total += sent;
        if (total == available)
            return total;
        rest.offset += sent;
        rest.length -= sent;
    }
}

static void run_transfer(struct connection *connection, struct transfer transfer) {
    transfer.socket = any_descriptor(connection);
    const char *result = describe(complete(connection, transfer));
    trace(connection->index, "%s, %ld bytes from %ld, flags %#x = %s, SIGPIPE %d",
          call_names[transfer.call], transfer.length, transfer.offset, transfer.flags, result,
          take_sigpipes());
}

static void send_from_memory(struct connection *connection, enum call call, int flags) {
    long length = random_length();
    off_t offset = random_below(SOURCE_SIZE - length);
    run_transfer(connection, (struct transfer){
                                 .call = call, .flags = flags, .offset = offset, .length = length});
}

void step_send(struct connection *connection) {
    static const int choices[] = {MSG_MORE, MSG_DONTWAIT, MSG_NOSIGNAL};
    enum call call = random_below(SENDMSG + 1);
    int flags = 0;
    for (int i = 0; call >= SEND && i < COUNT_OF(choices); i++)
        flags |= random_one_in(2) ? choices[i] : 0;
    send_from_memory(connection, call, flags);
}

void step_sendfile(struct connection *connection) {
    struct transfer transfer = {.length = random_length()};
    transfer.call = random_one_in(2) ? SENDFILE_AT_OFFSET : SENDFILE_AT_POSITION;
    bool near_end = random_one_in(4);
    transfer.offset = near_end ? SOURCE_SIZE + 100 - random_below(400) : random_below(SOURCE_SIZE);
    if (transfer.call == SENDFILE_AT_POSITION)
        MUST(lseek(source_file, transfer.offset, SEEK_SET));
    run_transfer(connection, transfer);
    if (random_one_in(2))
        trace(connection->index, "file position = %s", describe(lseek(source_file, 0, SEEK_CUR)));
}

void step_send_bad_pointer(struct connection *connection) {
    const void *volatile unmapped = (const void *)8;
    int socket = any_descriptor(connection);
    ssize_t sent = 0;
    while ((sent = send(socket, unmapped, 10, MSG_NOSIGNAL)) < 0 && errno == EAGAIN)
        await_room(connection, socket);
    trace(connection->index, "send from a bad pointer = %s", describe(sent));
}

void step_reply(struct connection *connection) {
    bool corked = random_one_in(2);
    if (corked)
        change_cork(connection, true);
    send_from_memory(connection, WRITEV, 0);
    if (random_one_in(2))
        step_sendfile(connection);
    else
        send_from_memory(connection, WRITE, 0);
    if (corked)
        change_cork(connection, false);
}
