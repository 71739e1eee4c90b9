#include "support/channels.h"

#include "support/check.h"
#include "support/sockets.h"
#include "support/text_files.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <unistd.h>

static struct channel open_file(int flags) {
    static atomic_int count;
    struct text name;
    format_into(&name, "channel-%d", count++);
    int writer = MUST(open(name.bytes, O_WRONLY | O_CREAT | O_EXCL | flags, 0600));
    return (struct channel){writer, MUST(open(name.bytes, O_RDONLY))};
}

static struct channel open_tcp(bool to_accepted, int listener) {
    int outgoing = connect_to_board_port(false);
    int accepted = accept_connection(listener, false);
    return to_accepted ? (struct channel){accepted, outgoing}
                       : (struct channel){outgoing, accepted};
}

static struct channel open_udp(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int writer = MUST(socket(AF_INET, SOCK_DGRAM, 0));
    int reader = MUST(socket(AF_INET, SOCK_DGRAM, 0));
    MUST(bind(reader, (struct sockaddr *)&address, size));
    MUST(getsockname(reader, (struct sockaddr *)&address, &size));
    MUST(connect(writer, (struct sockaddr *)&address, size));
    return (struct channel){writer, reader};
}

struct channel channel_open(enum channel_kind kind, int listener) {
    if (kind == TO_FILE || kind == TO_APPEND)
        return open_file(kind == TO_APPEND ? O_APPEND : 0);
    if (kind == TO_ACCEPTED || kind == TO_OUTGOING)
        return open_tcp(kind == TO_ACCEPTED, listener);
    if (kind == TO_UDP)
        return open_udp();
    int ends[2];
    MUST(kind == TO_PIPE ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    return (struct channel){ends[1], ends[0]};
}
