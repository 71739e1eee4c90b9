/* What tells the nodes of a profile apart, beside the call and its site. */
#pragma once

/* X(name). The names are part of the profile's format. */
#define FERRY_FILE_KINDS(X)                                                  \
    X(unknown) /* not open, or a log does not tell */                        \
    X(none)    /* the call has no descriptor */                              \
    X(file)    /* regular */                                                 \
    X(directory)                                                             \
    X(pipe)                                                                  \
    X(device)     /* terminals too */                                        \
    X(connection) /* TCP, accepted by the process: its output may be held */ \
    X(tcp)        /* any other TCP socket */                                 \
    X(udp)                                                                   \
    X(local)  /* a Unix socket */                                            \
    X(socket) /* of another family */                                        \
    X(event)  /* epoll, eventfd, timerfd and their like */

/* X(name): what a call of many uses does. */
#define FERRY_DETAILS(X) X(none) X(cork) X(uncork) X(nodelay) X(wait) X(wake)

enum file_kind {
#define X(name) FILE_KIND_##name,
    FERRY_FILE_KINDS(X)
#undef X
        FILE_KIND_COUNT
};

enum detail {
#define X(name) DETAIL_##name,
    FERRY_DETAILS(X)
#undef X
        DETAIL_COUNT
};
