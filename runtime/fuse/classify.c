#include "fuse/classify.h"

#include "fuse/files/paths.h"

#include <sys/socket.h>
#include <sys/stat.h>

static enum descriptor_class socket_class(int fd) {
    int type = 0;
    socklen_t size = sizeof type;
    SYS(getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &size);
    return type == SOCK_STREAM ? CLASS_STREAM : type == SOCK_DGRAM ? CLASS_DATAGRAMS : CLASS_PIPE;
}

enum descriptor_class classify(int fd) {
    struct stat status = {0};
    if (descriptor_kind(fd) == KIND_CONNECTION || descriptor_kind(fd) == KIND_STREAM)
        return CLASS_STREAM;
    if (SYS(fstat, fd, &status))
        return CLASS_UNKNOWN;
    if (S_ISSOCK(status.st_mode))
        return socket_class(fd);
    if (S_ISFIFO(status.st_mode))
        return CLASS_PIPE;
    if (S_ISREG(status.st_mode) && paths_is_local(fd))
        return CLASS_FILE;
    /* eventfd, timerfd and their kind have no type. */
    return status.st_mode & S_IFMT ? CLASS_OTHER : CLASS_PIPE;
}

bool is_unix_socket(int fd) {
    int domain = 0;
    socklen_t size = sizeof domain;
    return !SYS(getsockopt, fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) && domain == AF_UNIX;
}
