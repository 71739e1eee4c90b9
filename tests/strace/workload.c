/* Programs whose calls are known. getpgrp is their mark, since nothing else calls it. */
#include "support/check.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 20
#define REQUESTS 200

static int pipe_ends[2];

__attribute__((noinline)) void *mark_and_write(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        getpgrp();
        CHECK(write(pipe_ends[1], "\") = 7 <x>, [\\", 14) == 14);
    }
    return unused;
}

static void talk(void) {
    static const char *const remarks[] = {"no newline", "a line\n",
                                          "open(config) failed\nread(3) = 5\nf(3) = 6\n",
                                          "\"[{(\xff\r\n", "12 apples\n > quoted\n+++ news +++\n"};
    for (int i = 0; i < COUNT_OF(remarks); i++)
        CHECK(write(STDERR_FILENO, remarks[i], strlen(remarks[i])) > 0);
}

static void ignore(int signal) {
    (void)signal;
}

static void be_interrupted(void) {
    sigset_t alarm, none;
    sigemptyset(&none);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    signal(SIGALRM, ignore);
    raise(SIGALRM);
    sigsuspend(&none);
}

/* Two threads and two children, all at once, with noise on stderr. */
static int family(void) {
    pthread_t threads[2];
    CHECK(pipe(pipe_ends) == 0);
    talk();
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            mark_and_write(NULL);
            _exit(0);
        }
    }
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, mark_and_write, NULL) == 0);
    talk();
    for (int i = 0; i < 2; i++)
        CHECK(pthread_join(threads[i], NULL) == 0 && wait(NULL) > 0);
    be_interrupted();
    return 3;
}

static void *become_true(void *unused) {
    execl("/bin/true", "true", NULL);
    return unused;
}

static int exec_from_thread(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, become_true, NULL) == 0);
    return pause();
}

static void set_cork(int connection, int on) {
    CHECK(setsockopt(connection, IPPROTO_TCP, TCP_CORK, &on, sizeof on) == 0);
}

static void answer(int connection, const char *path) {
    char byte;
    struct stat status;
    CHECK(read(connection, &byte, 1) == 1);
    int file = MUST(open(path, O_RDONLY | O_CLOEXEC));
    CHECK(fstat(file, &status) == 0);
    set_cork(connection, 1);
    CHECK(send(connection, "head", 4, MSG_NOSIGNAL) == 4);
    CHECK(send(connection, "body", 4, MSG_NOSIGNAL) == 4);
    set_cork(connection, 0);
    close(file);
}

/* A child accepts on its parent's listener, and answers the parent. */
static int server(const char *path) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
    CHECK(bind(listener, &address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, &address, &size) == 0);
    if (fork() == 0) {
        int connection = MUST(accept(listener, NULL, NULL));
        for (int i = 0; i < REQUESTS; i++)
            answer(connection, path);
        _exit(0);
    }
    int client = MUST(socket(AF_INET, SOCK_STREAM, 0));
    CHECK(connect(client, &address, size) == 0);
    char reply[8];
    for (int i = 0; i < REQUESTS; i++)
        CHECK(write(client, "?", 1) == 1 && recv(client, reply, 8, MSG_WAITALL) == 8);
    return wait(NULL) < 0;
}

int main(int count, char **words) {
    CHECK(count == 2);
    if (strcmp(words[1], "family") == 0)
        return family();
    return strcmp(words[1], "server") == 0 ? server(words[0]) : exec_from_thread();
}
