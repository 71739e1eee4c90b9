/* Which control calls and reads on a connection need not reach the kernel. */
#pragma once

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum nodelay { NODELAY_UNKNOWN, NODELAY_OFF, NODELAY_ON };

static inline bool option_is_followed(int level, int name) {
    return level == IPPROTO_TCP && (name == TCP_CORK || name == TCP_NODELAY);
}

/* Options that change nothing about what a send does with its bytes. */
static inline bool option_is_harmless(int level, int name) {
    if (level == SOL_SOCKET)
        return name == SO_KEEPALIVE || name == SO_LINGER || name == SO_RCVBUF ||
               name == SO_SNDBUF || name == SO_RCVTIMEO || name == SO_SNDTIMEO ||
               name == SO_RCVLOWAT || name == SO_REUSEADDR || name == SO_OOBINLINE ||
               name == SO_PRIORITY;
    if (level == IPPROTO_TCP)
        return name == TCP_NODELAY || name == TCP_CORK || name == TCP_QUICKACK ||
               name == TCP_KEEPIDLE || name == TCP_KEEPINTVL || name == TCP_KEEPCNT ||
               name == TCP_USER_TIMEOUT || name == TCP_CONGESTION;
    return (level == IPPROTO_IP && name == IP_TOS) ||
           (level == IPPROTO_IPV6 && name == IPV6_TCLASS);
}

/* Setting TCP_NODELAY or clearing TCP_CORK also pushes any output that is `kept_back`. */
static inline bool option_changes_nothing(int name, bool on, bool corked, enum nodelay nodelay,
                                          bool kept_back) {
    if (name == TCP_CORK && on)
        return corked;
    if (corked || kept_back)
        return false;
    return name == TCP_CORK || nodelay == (on ? NODELAY_ON : NODELAY_OFF);
}

/* The result of an fcntl or ioctl that changes nothing, or -1. `on` is FIONBIO's value. */
static inline long command_known_result(long number, const long *arg, int on, bool nonblocking) {
    unsigned command = (unsigned)arg[1];
    int flags = O_RDWR | (nonblocking ? O_NONBLOCK : 0);
    if (number == SYS_ioctl)
        return command == FIONBIO && !on == !nonblocking ? 0 : -1;
    if (command == F_SETFL)
        return ((int)arg[2] & ~O_ACCMODE) == (flags & ~O_ACCMODE) ? 0 : -1;
    return command == F_GETFL ? flags : -1;
}

#define NOT_PLAIN_LEVEL (EPOLLET | EPOLLONESHOT | EPOLLEXCLUSIVE | EPOLLWAKEUP)

/* Whether a change to a registration is bound to succeed, and does no more than it says. */
static inline bool watch_may_wait(int operation, bool registered, uint32_t before, uint32_t after) {
    bool removes = operation == EPOLL_CTL_DEL;
    if (registered ? !removes && operation != EPOLL_CTL_MOD : operation != EPOLL_CTL_ADD)
        return false;
    /* Any other kind is armed anew even by a change to the same. */
    return removes || !((before | after) & NOT_PLAIN_LEVEL);
}

static inline bool events_report_input_again(uint32_t events) {
    return (events & (NOT_PLAIN_LEVEL | EPOLLIN)) == EPOLLIN;
}

/* If such a read comes back short, the socket is empty. */
static inline bool read_is_plain(long number, const long *arg) {
    return arg[2] > 0 &&
           (number == SYS_read || (number == SYS_recvfrom && !((int)arg[3] & ~MSG_DONTWAIT)));
}
