#include "fuse/sockets/input.h"

#include "calls/calls.h"
#include "fuse/sockets/streams.h"
#include "fuse/sockets/trouble.h"
#include "fuse/sockets/watch.h"
#include "process/process.h"
#include "rules/controls.h"

#include <sys/single_threaded.h>
#include <sys/socket.h>

THREAD_LOCAL const struct connection *drained_connection;
THREAD_LOCAL bool wait_was_eventful;

/* After a flush has used up the socket's error, the kernel gives a plain end of file. */
static long receive_failed(const struct call *call, struct connection *connection, long result) {
    connection_flush(connection);
    struct executor *owner = connection_lock(connection);
    STORE(connection->doubt, 0);
    bool asked_for_nothing =
        (call->number == SYS_read || call->number == SYS_recvfrom) && !call->arg[2];
    /* EPIPE means that the peer had ended its stream in good order. */
    if ((result == 0 || result == -ENOTCONN) && connection->error && connection->error != EPIPE &&
        !asked_for_nothing)
        result = -trouble_take_error(connection, (int)call->arg[0]);
    lock_release(&owner->lock);
    return result;
}

/* Whatever has arrived since the socket was emptied might as well still be on its way, and the next
 * wait reports it. Only one read is skipped, so a program that polls gets it at its next try. */
static bool finds_nothing(const struct call *call, const struct connection *connection) {
    return read_is_plain(call->number, call->arg) && connection->nonblocking &&
           !wait_was_eventful && __libc_single_threaded && watch_is_level_triggered(connection) &&
           !LOAD(connection->troubled) && ENABLED(input) && process_accelerates();
}

long input_receive(const struct call *call, struct connection *connection) {
    bool drained = drained_connection == connection;
    drained_connection = NULL;
    if (own_executor && own_executor->history.socket == connection)
        history_interrupt(&own_executor->history);
    if (drained && finds_nothing(call, connection)) {
        COUNT(reads_skipped);
        return -EAGAIN;
    }
    if (holds_output() && call_blocks_for_input(call, connection->nonblocking))
        flush_own();
    /* The peer may be waiting for the reply, and the program polling for its answer. But a borrowed
     * thread usually reads once more and then blocks, and its reply is to leave with the others'.
     */
    if (own_carrier && !connection->read_past)
        connection->read_past = true;
    else
        connection_flush(connection);
    long result = streams_pass(call);
    if (result > 0 && result < call->arg[2] && read_is_plain(call->number, call->arg))
        drained_connection = connection;
    if (LIKELY(result > 0 || result == -EAGAIN || result == CALL_RESTART))
        return result;
    return receive_failed(call, connection, result);
}
