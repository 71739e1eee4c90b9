#include "rules/forecast_parts.h"
#include "rules/sends.h"

static bool is_holdable(const struct forecast *process, const struct seen_file *file) {
    return file->generation == process->generation + 1;
}

static void flush(struct forecast_thread *thread) {
    thread->held = NULL;
    thread->holds_bytes = false;
}

static int send_saves(struct forecast *process, struct forecast_thread *thread,
                      struct seen_file *connection, const struct observation *seen) {
    const struct msghdr message = {.msg_iovlen = 1};
    struct payload payload = payload_describe(seen->number, seen->arg, &message);
    if (thread->held != connection)
        flush(thread);
    bool awaits = payload.plain &&
                  send_awaits_more(&thread->history, connection, &payload, connection->corked);
    size_t bytes = payload.shape == SHAPE_PIECES ? (size_t)seen->result : payload.size;
    if (!payload.plain || !(awaits || thread->held) || !is_holdable(process, connection) ||
        seen->result <= 0 || !forecast_is_busy(process, seen->now) || bytes > LARGEST_HELD_SEND) {
        /* The kernel then gets the cork after all. */
        int cork = connection->cork_dropped;
        connection->cork_dropped = false;
        flush(thread);
        return -cork;
    }
    int saved = thread->holds_bytes;
    if (payload.shape == SHAPE_FILE)
        saved -= forecast_file_read(process, (int)seen->arg[1]) + (seen->arg[2] ? 0 : 2);
    thread->held = awaits ? connection : NULL;
    thread->holds_bytes = awaits;
    return saved;
}

static int option_saves(struct forecast *process, struct forecast_thread *thread,
                        struct seen_file *connection, const struct observation *seen) {
    int level = (int)seen->arg[1];
    int name = (int)seen->arg[2];
    bool on = seen->value;
    bool followed = option_is_followed(level, name) && is_holdable(process, connection);
    if (followed && option_changes_nothing(name, on, connection->corked, connection->nodelay,
                                           thread->held == connection))
        return 1;
    flush(thread);
    if (!option_is_harmless(level, name))
        connection->generation = 0;
    if (!followed)
        return 0;
    if (name == TCP_NODELAY) {
        connection->nodelay = on ? NODELAY_ON : NODELAY_OFF;
        return 0;
    }
    bool dropped = on ? forecast_is_busy(process, seen->now) : connection->cork_dropped;
    connection->corked = on;
    connection->cork_dropped = on && dropped;
    if (connection->cork_dropped)
        thread->held = connection;
    if (!on)
        history_interrupt(&thread->history);
    return dropped;
}

static int command_saves(const struct forecast *process, struct forecast_thread *thread,
                         struct seen_file *connection, const struct observation *seen) {
    if (is_holdable(process, connection) &&
        command_known_result(seen->number, seen->arg, (int)seen->value, connection->nonblocking) >=
            0)
        return 1;
    flush(thread);
    if (seen->number == SYS_fcntl && (int)seen->arg[1] == F_SETFL)
        connection->nonblocking = seen->arg[2] & O_NONBLOCK;
    if (seen->number == SYS_ioctl && (unsigned)seen->arg[1] == FIONBIO)
        connection->nonblocking = seen->value;
    return 0;
}

static int watch_saves(const struct forecast *process, struct forecast_thread *thread,
                       struct seen_file *connection, const struct observation *seen) {
    int operation = (int)seen->arg[1];
    uint32_t events = operation == EPOLL_CTL_DEL ? 0 : (uint32_t)seen->value;
    bool deferred = thread->rewatched == connection;
    uint32_t in_kernel = deferred ? thread->events_before : connection->events;
    bool may_wait = (deferred || connection->registered) && is_holdable(process, connection) &&
                    watch_may_wait(operation, connection->registered, in_kernel, events);
    connection->registered = operation != EPOLL_CTL_DEL;
    connection->events = events;
    thread->rewatched = NULL;
    if (may_wait && connection->registered && events == in_kernel)
        return 1 + deferred;
    if (!may_wait || process->threaded)
        return 0;
    thread->rewatched = connection;
    thread->events_before = in_kernel;
    return deferred;
}

static int receive_saves(const struct forecast *process, struct forecast_thread *thread,
                         const struct seen_file *connection, const struct observation *seen) {
    bool plain = read_is_plain(seen->number, seen->arg);
    bool skipped = thread->drained == connection && plain && connection->nonblocking &&
                   !process->threaded && events_report_input_again(connection->events) &&
                   seen->result == -EAGAIN;
    thread->drained = plain && seen->result > 0 && seen->result < seen->arg[2] ? connection : NULL;
    if (thread->history.socket == connection)
        history_interrupt(&thread->history);
    if (!skipped && (thread->held == connection || !connection->nonblocking))
        flush(thread);
    return skipped;
}

/* The calls that fuse makes without flushing. */
static bool leaves_output_held(const struct seen_file *subject, const struct observation *seen) {
    struct call_facts facts = facts_of(seen->number);
    bool on_file = subject && subject->kind == FILE_KIND_file;
    return facts.effect == EFFECT_NONE || (on_file && facts.effect == EFFECT_RECEIVE);
}

int forecast_sockets(struct forecast *process, struct forecast_thread *thread,
                     struct seen_file *subject, const struct observation *seen) {
    enum effect effect = facts_of(seen->number).effect;
    if (is_connection(subject)) {
        if (effect == EFFECT_SEND)
            return send_saves(process, thread, subject, seen);
        if (effect == EFFECT_RECEIVE)
            return receive_saves(process, thread, subject, seen);
        if (seen->number == SYS_epoll_ctl)
            return seen->result ? 0 : watch_saves(process, thread, subject, seen);
        if (seen->number == SYS_setsockopt)
            return option_saves(process, thread, subject, seen);
        if (seen->number == SYS_fcntl || seen->number == SYS_ioctl)
            return command_saves(process, thread, subject, seen);
    }
    if (leaves_output_held(subject, seen) || thread->answered)
        return 0;
    thread->rewatched = NULL;
    bool writes_or_closes = effect == EFFECT_SEND || seen->number == SYS_close;
    if (!writes_or_closes)
        thread->drained = NULL;
    /* Corked output stays held across a write to a log, as the kernel would keep it too. */
    if (!writes_or_closes || !thread->held || !thread->held->corked || thread->held == subject)
        flush(thread);
    history_interrupt(&thread->history);
    return 0;
}
