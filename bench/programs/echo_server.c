/* The plainest threaded server: a thread for each connection, which blocks in read and write. */
#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static void *echo(void *argument) {
    int peer = (int)(intptr_t)argument;
    char buffer[4096];
    ssize_t size;
    while ((size = read(peer, buffer, sizeof(buffer))) > 0 && write(peer, buffer, size) == size) {
    }
    close(peer);
    return NULL;
}

static int listen_on_loopback(uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int on = 1;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        err(1, "cannot listen on port %d", port);
    return listener;
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: echo-server PORT");
    signal(SIGPIPE, SIG_IGN);
    int listener = listen_on_loopback((uint16_t)strtol(argv[1], NULL, 10));
    for (;;) {
        int peer = accept(listener, NULL, NULL);
        if (peer < 0)
            err(1, "accept");
        pthread_t thread;
        errno = pthread_create(&thread, NULL, echo, (void *)(intptr_t)peer);
        if (errno)
            err(1, "pthread_create");
        pthread_detach(thread);
    }
}
