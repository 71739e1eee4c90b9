/* One load that gives every optimisation its chance, and checks all that it sends. */
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"
#include "support/watch.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROUNDS 500
#define BODY "0123456789"

static void take_request(const struct watch *watch) {
    char request[100];
    CHECK_EQUAL(watch_wait(watch, PATIENCE_MS), POLLIN);
    CHECK_EQUAL(read(watch->descriptor, request, sizeof request), 1);
    CHECK_FAILS(read(watch->descriptor, request, sizeof request), EAGAIN);
}

static void empty_the_queue(int listener) {
    int client = connect_to_board_port(false);
    CHECK_EQUAL(wait_once(BY_POLL, listener, POLLIN, PATIENCE_MS), POLLIN);
    int connection = MUST(accept(listener, NULL, NULL));
    MUST(close(connection));
    CHECK_FAILS(accept(listener, NULL, NULL), EAGAIN);
    close_with_reset(client);
}

static void reply_with_page(const struct stage *stage) {
    struct stat status;
    CHECK_FAILS(stat("missing", &status), ENOENT);
    MUST(stat("page", &status));
    CHECK_EQUAL(status.st_size, strlen(BODY));
    int file = MUST(open("page", O_RDONLY));
    char *mapped = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file, 0);
    CHECK(mapped != MAP_FAILED);

    set_cork(stage->connection, true);
    send_text(stage->connection, "head ");
    CHECK_EQUAL(sendfile(stage->connection, file, &(off_t){0}, status.st_size), status.st_size);
    set_cork(stage->connection, false);
    send_text(stage->other, "head ");
    CHECK_EQUAL(write(stage->other, mapped, status.st_size), status.st_size);

    MUST(munmap(mapped, status.st_size));
    MUST(close(file));
}

/* Replies in one piece, whose savings need neither joining nor sendfile. */
static void reply_briefly(const struct stage *stage, bool corked) {
    set_option(stage->other, IPPROTO_TCP, TCP_NODELAY, 1);
    if (corked)
        set_cork(stage->connection, true);
    send_text(stage->connection, "brief");
    if (corked)
        set_cork(stage->connection, false);
    send_text(stage->other, "brief");
}

static void serve_in_every_way(struct stage *stage) {
    write_text("page", BODY);
    set_option(stage->connection, IPPROTO_TCP, TCP_NODELAY, 1);
    set_nonblocking(stage->listener, true);
    set_nonblocking(stage->connection, true);
    struct watch watch = watch_open(BY_EPOLL, stage->connection, POLLIN);
    for (int round = 0; round < ROUNDS; round++) {
        reply_with_page(stage);
        take_request(&watch);
        reply_briefly(stage, round % 2);
        take_request(&watch);
        empty_the_queue(stage->listener);
    }
    announce();
}

static void expect_on_both_and_ask(const struct stage *stage, const char *text) {
    expect_text(stage->connection, text);
    expect_text(stage->other, text);
    send_text(stage->connection, "?");
}

static void check_every_reply(struct stage *stage) {
    for (int round = 0; round < ROUNDS; round++) {
        expect_on_both_and_ask(stage, "head " BODY);
        expect_on_both_and_ask(stage, "brief");
    }
    await_announcement(); /* the server's last read must not meet an EOF */
}

SCENARIO(every_saving, serve_in_every_way, check_every_reply)
