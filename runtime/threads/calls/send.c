#include "calls/calls.h"
#include "fuse/fuse.h"
#include "process/process.h"
#include "threads/calls/carried.h"
#include "threads/calls/classes.h"
#include "threads/calls/message.h"
#include "threads/carrier.h"
#include "threads/waiting.h"

#define PLAIN_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE)

/* A socket that is short of memory, not of room, may never have news. */
#define PATIENCE_NS (100 * MILLISECOND)

/* A blocking send of which the kernel has not taken all at once. */
struct sending {
    struct wait wait; /* first */
    const struct message *message;
    int flags;
    size_t sent;
};

static bool next_piece(const struct sending *sending, struct call *call, int flags) {
    struct iovec rest = {0};
    if (!message_rest(sending->message, sending->sent, &rest))
        return false;
    bool is_last = sending->sent + rest.iov_len == sending->message->size;
    *call = (struct call){SYS_sendto,
                          {sending->wait.watched->fd, (long)rest.iov_base, (long)rest.iov_len,
                           sending->flags | flags | (is_last ? 0 : MSG_MORE)}};
    return true;
}

static bool has_failed(int fd) {
    struct pollfd watched = {.fd = fd};
    const struct timespec at_once = {0};
    return LOAD(descriptor_find(fd)->readiness.eventful) && SYS(ppoll, &watched, 1, &at_once) > 0;
}

/* After some bytes, an error ends the call with their count, and stays for the next. */
static long attempt(struct wait *wait) {
    struct sending *sending = (struct sending *)wait;
    while (sending->sent < sending->message->size) {
        struct call call = sending->message->call;
        if (sending->sent && (has_failed(wait->watched->fd) ||
                              !next_piece(sending, &call, MSG_DONTWAIT | MSG_NOSIGNAL)))
            break;
        long result = fuse_call(&call);
        if (result == -EAGAIN)
            return NOT_YET;
        if (result == CALL_RESTART || (result <= 0 && !sending->sent))
            return result;
        if (result <= 0)
            break;
        sending->sent += result;
    }
    return (long)sending->sent;
}

static long finish_at_home(struct sending *sending, const struct call *call) {
    const struct wait *wait = &sending->wait;
    if (!sending->sent) {
        long ready = wait->deadline == FOREVER ? POLLOUT : waiting_poll(wait);
        long result = ready > 0 ? waiting_pass(wait, call) : ready == 0 ? -EAGAIN : ready;
        return as_interrupted(result, wait->deadline == FOREVER);
    }
    struct call piece;
    while (sending->sent < sending->message->size && waiting_poll(wait) == POLLOUT &&
           next_piece(sending, &piece, MSG_NOSIGNAL)) {
        long result = waiting_pass(wait, &piece);
        sending->sent += LARGER(result, 0);
        if (result != piece.arg[2])
            break;
    }
    return (long)sending->sent;
}

static long send_rest(const struct call *call, const struct message *message, size_t sent,
                      uint64_t news) {
    int fd = (int)call->arg[0];
    long deadline = deadline_after(socket_timeout(fd, true));
    struct sending sending = {
        .wait = {.watched = &(struct pollfd){.fd = fd, .events = POLLOUT},
                 .count = 1,
                 .news = news,
                 .keeps_file = true,
                 .kept_file = -1,
                 .attempt = attempt},
        .message = message,
        .flags = call_message_flags(call),
        .sent = sent,
    };
    /* Only a refusal makes the kernel announce room later. */
    long result = sent ? attempt(&sending.wait) : NOT_YET;
    COUNT_MANY(socket_waits_carried, result == NOT_YET);
    for (bool moves = true; result == NOT_YET && moves && own_carrier;) {
        size_t before = sending.sent;
        long patience = clock_now() + PATIENCE_NS;
        sending.wait.deadline = SMALLER(deadline, patience);
        result = waiting_run(&sending.wait);
        if (result == NOT_YET && deadline <= patience)
            return sending.sent ? (long)sending.sent : -EAGAIN;
        moves = sending.sent > before;
    }
    if (result != NOT_YET && result != NOW_AT_HOME && result != CALL_RESTART)
        return result;
    carrier_go_home(COUNTER_home_for_wait);
    sending.wait.deadline = deadline;
    result = finish_at_home(&sending, call);
    waiting_end(&sending.wait);
    return result;
}

long carried_send(const struct call *call) {
    int fd = (int)call->arg[0];
    int flags = call_message_flags(call);
    const struct readiness *readiness = &descriptor_find(fd)->readiness;
    const struct connection *connection = private_connection(fd);
    struct message message;
    if ((flags & MSG_DONTWAIT) || (connection && connection->nonblocking))
        return fuse_call(call);
    if ((flags & ~PLAIN_FLAGS) || !message_make(&message, call))
        return is_nonblocking(fd) ? fuse_call(call) : NOT_CARRIED;
    uint64_t news = LOAD(readiness->news);
    long result = fuse_call(&message.call);
    bool is_short = result > 0 && (size_t)result < message.size;
    if (LIKELY(result != -EAGAIN && !is_short) || is_nonblocking(fd))
        return result;
    /* A datagram may wait for its receiver, of which this socket gets no news. */
    if (readiness->class != CLASS_STREAM)
        return is_short ? result : NOT_CARRIED;
    return send_rest(call, &message, is_short ? result : 0, news);
}
