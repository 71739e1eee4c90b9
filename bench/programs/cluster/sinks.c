#include "sinks.h"

#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static int checked(int result, const char *what) {
    if (result < 0)
        err(1, "%s", what);
    return result;
}

int open_file(long number) {
    char name[32];
    snprintf(name, sizeof name, "%ld", number);
    return checked(open(name, O_WRONLY | O_CREAT | O_EXCL, 0600), name);
}

static void drain(int in, int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    checked(sched_setaffinity(0, sizeof cores, &cores), "sched_setaffinity");
    static char buffer[65536];
    struct iovec whole = {buffer, sizeof buffer};
    long total = 0;
    /* The pass leaves readv alone, so both builds have the same reader. */
    for (int count; (count = checked((int)readv(in, &whole, 1), "readv")) > 0;)
        total += count;
    dprintf(STDOUT_FILENO, "%ld\n", total);
}

static int with_reader(int in, int out, int core) {
    if (checked(fork(), "fork") == 0) {
        close(out);
        drain(in, core);
        _exit(0);
    }
    close(in);
    return out;
}

/* Returns a socket that is connected to `*bound`. */
static int connect_over_loopback(int type, int *bound) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    *bound = checked(socket(AF_INET, type, 0), "socket");
    checked(bind(*bound, (struct sockaddr *)&address, length), "bind");
    checked(getsockname(*bound, (struct sockaddr *)&address, &length), "getsockname");
    if (type == SOCK_STREAM)
        checked(listen(*bound, 1), "listen");
    int out = checked(socket(AF_INET, type, 0), "socket");
    checked(connect(out, (struct sockaddr *)&address, length), "connect");
    return out;
}

int open_sink(const char *kind, int reader_core) {
    int bound;
    if (strcmp(kind, "file") == 0)
        return open_file(0);
    if (strcmp(kind, "udp") == 0) /* Nobody reads: the kernel drops what does not fit. */
        return connect_over_loopback(SOCK_DGRAM, &bound);
    if (strcmp(kind, "tcp") == 0) {
        int out = connect_over_loopback(SOCK_STREAM, &bound);
        return with_reader(checked(accept(bound, NULL, NULL), "accept"), out, reader_core);
    }
    if (strcmp(kind, "pipe") != 0)
        errx(2, "no sink is called %s", kind);
    int ends[2];
    checked(pipe(ends), "pipe");
    return with_reader(ends[0], ends[1], reader_core);
}

void close_sink(int sink) {
    checked(close(sink), "close");
    int status;
    if (wait(&status) > 0 && status != 0)
        errx(1, "the reader failed");
}
