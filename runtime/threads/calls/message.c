#include "threads/calls/message.h"

#include <limits.h>
#include <sys/uio.h>

#define LARGEST_TRANSFER (INT_MAX & -PAGE_BYTES) /* the kernel's */

static bool measure(struct message *message) {
    struct iovec piece = {0};
    message->size = 0;
    if (message->piece_count > UIO_MAXIOV)
        return false;
    for (size_t i = 0; i < message->piece_count; i++) {
        if (!FETCH(piece, &message->pieces[i]) || piece.iov_len > LARGEST_TRANSFER)
            return false;
        message->size += piece.iov_len;
    }
    return message->size && message->size <= LARGEST_TRANSFER;
}

bool message_make(struct message *message, const struct call *call) {
    const long *arg = call->arg;
    message->call = *call;
    switch (call->number) {
    case SYS_read:
    case SYS_write:
        message->call = (struct call){call->number == SYS_read ? SYS_recvfrom : SYS_sendto,
                                      {arg[0], arg[1], arg[2]}};
        __attribute__((fallthrough));
    case SYS_recvfrom:
    case SYS_sendto:
        message->call.arg[3] |= MSG_DONTWAIT;
        message->one = (struct iovec){(void *)arg[1], arg[2]};
        message->pieces = &message->one;
        message->piece_count = 1;
        message->size = arg[2];
        return message->size && message->size <= LARGEST_TRANSFER;
    case SYS_readv:
    case SYS_writev:
        message->header = (struct msghdr){.msg_iov = (struct iovec *)arg[1], .msg_iovlen = arg[2]};
        message->call = (struct call){call->number == SYS_readv ? SYS_recvmsg : SYS_sendmsg,
                                      {arg[0], (long)&message->header}};
        break;
    case SYS_recvmsg:
    case SYS_sendmsg:
        if (!FETCH(message->header, arg[1]) || message->header.msg_controllen)
            return false;
        break;
    default:
        return false;
    }
    message->call.arg[2] |= MSG_DONTWAIT;
    message->pieces = message->header.msg_iov;
    message->piece_count = message->header.msg_iovlen;
    return measure(message);
}

bool message_rest(const struct message *message, size_t offset, struct iovec *rest) {
    for (size_t i = 0; i < message->piece_count && FETCH(*rest, &message->pieces[i]); i++) {
        if (offset < rest->iov_len) {
            *rest = (struct iovec){(char *)rest->iov_base + offset, rest->iov_len - offset};
            return true;
        }
        offset -= rest->iov_len;
    }
    return false;
}
