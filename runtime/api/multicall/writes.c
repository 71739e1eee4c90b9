/* Makes a run of write, pwrite or send calls on one descriptor as a few vectored calls. */
#include "api/multicall/hints.h"
#include "api/multicall/probe.h"
#include "api/multicall/shortcuts.h"
#include "api/multicall/sinks.h"

#include <limits.h>
#include <sys/socket.h>

#define MOST_PIECES 64 /* bounds the stack */
_Static_assert(MOST_PIECES <= IOV_MAX, "the kernel refuses a longer vector");

struct run {
    struct list *list;
    const struct ferry_call *end;
    int fd;
    enum sink_kind sink;
    long most_bytes;
    long page_used; /* of a pipe's last page */
};

static int send_flags(const struct ferry_call *call) {
    return call->number == SYS_sendto ? (int)call->args[3] : 0;
}

static bool is_piece(const struct list *list, const struct ferry_call *call) {
    return is_simple_transfer(list, call) && call->args[2] <= LARGEST_PIECE &&
           (call->number != SYS_sendto || (!(send_flags(call) & ~SEND_FLAGS) && !call->args[4]));
}

static bool follows(const struct ferry_call *call, const struct ferry_call *before) {
    if (call->number != before->number || !same_descriptor(call, before))
        return false;
    if (call->number == SYS_pwrite64)
        return (size_t)call->args[3] == (size_t)before->args[3] + before->args[2];
    return send_flags(call) == send_flags(before);
}

static struct ferry_call *end_of_run(const struct list *list) {
    struct ferry_call *call = list->next;
    while (call < list->end && (call == list->next || follows(call, call - 1)) &&
           is_piece(list, call))
        call++;
    return call;
}

/* A pipe puts a write on a new page unless all of it fits on the last. Its pages must be filled as
 * single writes would fill them, or it would hold less and could block a writer for ever. */
static long room_for_pieces(struct run *run) {
    if (run->sink != SINK_PIPE)
        return run->most_bytes;
    if (run->page_used + run->list->next->args[2] > PIPE_BUF)
        run->page_used = 0;
    return PIPE_BUF - run->page_used;
}

static int gather(struct run *run, struct iovec *pieces) {
    long room = room_for_pieces(run);
    int count = 0;
    for (const struct ferry_call *call = run->list->next;
         call < run->end && count < MOST_PIECES && call->args[2] <= room; call++) {
        pieces[count++] = (struct iovec){(void *)call->args[1], call->args[2]};
        room -= call->args[2];
        run->page_used += call->args[2];
    }
    return count;
}

/* `skipped` bytes of the next call have been written already. */
static ALWAYS_INLINE long write_pieces(const struct run *run, struct iovec *pieces, int count,
                                       long skipped, int more_send_flags) {
    const struct ferry_call *call = run->list->next;
    if (run->sink == SINK_STREAM) {
        struct msghdr message = {.msg_iov = pieces, .msg_iovlen = count};
        return KERNEL(SYS_sendmsg, run->fd, &message, send_flags(call) | more_send_flags);
    }
    if (call->number == SYS_pwrite64)
        return KERNEL(SYS_pwritev, run->fd, pieces, count, call->args[3] + skipped);
    return KERNEL(SYS_writev, run->fd, pieces, count);
}

static long finish_piece(const struct run *run, long written) {
    const struct ferry_call *call = run->list->next;
    if (!sink_may_take_rest(run->sink, run->fd))
        return written;
    struct iovec rest = {(char *)call->args[1] + written, call->args[2] - written};
    return sink_result(run->sink, written, write_pieces(run, &rest, 1, written, MSG_NOSIGNAL));
}

/* Returns whether all of the pieces were written. */
static bool share_out(const struct run *run, int count, long written) {
    struct list *list = run->list;
    if (written < 0) {
        if (!may_come_of_merging(written))
            list_record(list, written);
        return false;
    }
    for (; count && written >= list->next->args[2]; count--) {
        written -= list->next->args[2];
        list_record(list, list->next->args[2]);
    }
    if (written)
        list_record(list, finish_piece(run, written));
    return !count;
}

/* Stops at the first trouble, since single calls meet it in their own way. Returns how many calls
 * it saved. Its large frame is kept from the lists that do not get here. */
static __attribute__((noinline)) size_t merge(struct run *run) {
    struct iovec pieces[MOST_PIECES];
    size_t saved = 0;
    while (run->list->next + 1 < run->end) {
        int count = gather(run, pieces);
        /* Only single calls wait for a socket, so that a signal or time-out ends the right one. */
        if (count < 2 || !share_out(run, count, write_pieces(run, pieces, count, 0, MSG_DONTWAIT)))
            break;
        saved += count - 1;
    }
    return saved;
}

void shortcut_writes(struct list *list, int fd) {
    list->plain_end = end_of_run(list);
    size_t calls = list->plain_end - list->next;
    if (calls < 2 || !hint_favours(SHORTCUT_WRITES, fd, calls))
        return;
    struct sink sink = sink_find(fd, list->next->number);
    size_t cost = sink.probe_cost + (list->next->args[2] > SMALL_PIECE);
    struct run run = {.list = list, .end = list->plain_end, .fd = fd, .sink = sink.kind};
    /* Linux never splits a small write to a Unix socket, so the writers of a shared log do not mix.
     */
    run.most_bytes = sink.is_unix ? probe_unsplit_bytes(fd) : LONG_MAX;
    bool can_pay = sink.kind != SINK_OTHER && merge(&run) >= SMALLER(cost, calls - 1);
    hint_set(SHORTCUT_WRITES, fd, can_pay ? cost + 1 : NEVER_PAYS);
}
