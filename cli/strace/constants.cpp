#include "strace/constants.h"

#include "rules/lookups.h"

#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <unordered_map>

namespace ferry::strace {
namespace {

// No rule takes this for a harmless flag, or for a command that it knows.
constexpr long unknown_constant = 1L << 30;

// Only those that the rules tell apart.
long constant(Text name) {
#define NAMED(name) {#name, name}
    static const std::unordered_map<Text, long> table{
        {"NULL", 0},
        {"O_LARGEFILE", KERNEL_O_LARGEFILE},
        NAMED(AT_FDCWD),
        NAMED(AT_EMPTY_PATH),
        NAMED(AT_NO_AUTOMOUNT),
        NAMED(AT_SYMLINK_NOFOLLOW),
        NAMED(O_RDONLY),
        NAMED(O_WRONLY),
        NAMED(O_RDWR),
        NAMED(O_APPEND),
        NAMED(O_CLOEXEC),
        NAMED(O_CREAT),
        NAMED(O_DIRECTORY),
        NAMED(O_NOCTTY),
        NAMED(O_NOFOLLOW),
        NAMED(O_NONBLOCK),
        NAMED(O_PATH),
        NAMED(O_TRUNC),
        NAMED(F_DUPFD),
        NAMED(F_DUPFD_CLOEXEC),
        NAMED(F_GETFD),
        NAMED(F_SETFD),
        NAMED(F_GETFL),
        NAMED(F_SETFL),
        NAMED(FD_CLOEXEC),
        NAMED(FIONBIO),
        NAMED(FIONREAD),
        NAMED(FIOCLEX),
        NAMED(FIONCLEX),
        NAMED(CLOSE_RANGE_CLOEXEC),
        NAMED(CLOSE_RANGE_UNSHARE),
        NAMED(SEEK_SET),
        NAMED(SEEK_CUR),
        NAMED(SEEK_END),
        NAMED(S_IFREG),
        NAMED(S_IFDIR),
        NAMED(S_IFIFO),
        NAMED(S_IFCHR),
        NAMED(S_IFBLK),
        NAMED(S_IFSOCK),
        NAMED(PROT_NONE),
        NAMED(PROT_READ),
        NAMED(PROT_WRITE),
        NAMED(PROT_EXEC),
        NAMED(MAP_SHARED),
        NAMED(MAP_PRIVATE),
        NAMED(MAP_ANONYMOUS),
        NAMED(MAP_FILE),
        NAMED(AF_UNIX),
        NAMED(AF_LOCAL),
        NAMED(AF_INET),
        NAMED(AF_INET6),
        NAMED(PF_LOCAL),
        NAMED(PF_INET),
        NAMED(PF_INET6),
        NAMED(SOCK_STREAM),
        NAMED(SOCK_DGRAM),
        NAMED(SOCK_CLOEXEC),
        NAMED(SOCK_NONBLOCK),
        NAMED(IPPROTO_IP),
        NAMED(IPPROTO_IPV6),
        NAMED(IPPROTO_TCP),
        NAMED(IPPROTO_UDP),
        NAMED(SOL_SOCKET),
        NAMED(SOL_TCP),
        NAMED(SOL_IP),
        NAMED(SOL_IPV6),
        NAMED(SO_KEEPALIVE),
        NAMED(SO_LINGER),
        NAMED(SO_RCVBUF),
        NAMED(SO_SNDBUF),
        NAMED(SO_RCVTIMEO),
        NAMED(SO_SNDTIMEO),
        NAMED(SO_RCVTIMEO_OLD),
        NAMED(SO_SNDTIMEO_OLD),
        NAMED(SO_RCVLOWAT),
        NAMED(SO_REUSEADDR),
        NAMED(SO_OOBINLINE),
        NAMED(SO_PRIORITY),
        NAMED(SO_ERROR),
        NAMED(TCP_NODELAY),
        NAMED(TCP_CORK),
        NAMED(TCP_QUICKACK),
        NAMED(TCP_KEEPIDLE),
        NAMED(TCP_KEEPINTVL),
        NAMED(TCP_KEEPCNT),
        NAMED(TCP_USER_TIMEOUT),
        NAMED(TCP_CONGESTION),
        NAMED(IP_TOS),
        NAMED(IPV6_TCLASS),
        NAMED(MSG_DONTWAIT),
        NAMED(MSG_NOSIGNAL),
        NAMED(MSG_MORE),
        NAMED(MSG_PEEK),
        NAMED(SHUT_RD),
        NAMED(SHUT_WR),
        NAMED(SHUT_RDWR),
        NAMED(EPOLL_CTL_ADD),
        NAMED(EPOLL_CTL_MOD),
        NAMED(EPOLL_CTL_DEL),
        NAMED(EPOLLIN),
        NAMED(EPOLLOUT),
        NAMED(EPOLLPRI),
        NAMED(EPOLLERR),
        NAMED(EPOLLHUP),
        NAMED(EPOLLRDHUP),
        NAMED(EPOLLRDNORM),
        NAMED(EPOLLWRNORM),
        NAMED(EPOLLRDBAND),
        NAMED(EPOLLWRBAND),
        NAMED(EPOLLET),
        NAMED(EPOLLONESHOT),
        NAMED(EPOLLEXCLUSIVE),
        NAMED(EPOLLWAKEUP),
        NAMED(FUTEX_WAIT),
        NAMED(FUTEX_WAIT_PRIVATE),
        NAMED(FUTEX_WAIT_BITSET),
        NAMED(FUTEX_WAIT_BITSET_PRIVATE),
        NAMED(FUTEX_WAKE),
        NAMED(FUTEX_WAKE_PRIVATE),
        NAMED(FUTEX_WAKE_BITSET),
        NAMED(FUTEX_WAKE_BITSET_PRIVATE),
        NAMED(FUTEX_WAKE_OP),
        NAMED(FUTEX_WAKE_OP_PRIVATE),
        NAMED(FUTEX_REQUEUE),
        NAMED(FUTEX_REQUEUE_PRIVATE),
        NAMED(FUTEX_CMP_REQUEUE),
        NAMED(FUTEX_CMP_REQUEUE_PRIVATE),
        NAMED(FUTEX_CLOCK_REALTIME),
        NAMED(CLONE_VM),
        NAMED(CLONE_FILES),
        NAMED(CLONE_THREAD),
        NAMED(CLONE_VFORK),
    };
#undef NAMED
    const auto found = table.find(name);
    return found == table.end() ? unknown_constant : found->second;
}

} // namespace

long value_of(Text text) {
    long value = 0;
    do {
        const auto number = take_integer(text);
        value |= number ? *number : constant(take_while(text, is_in_constant));
    } while (skip(text, "|"));
    return value;
}

} // namespace ferry::strace
