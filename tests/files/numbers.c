/* Every new descriptor gets the lowest free number, and a closed one is closed for every call. */
#include "files/page.h"
#include "support/board.h"
#include "support/mailbox.h"
#include "support/watch.h"

#include <linux/nsfs.h>
#include <linux/openat2.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#define CREATIONS_PER_CALL 3

static int listener;
static int mailbox;
static int namespace_file;

static int first_of_pair(int result, const int *pair) {
    MUST(result);
    CHECK(pair[1] > pair[0]);
    MUST(close(pair[1]));
    return pair[0];
}

#define CREATING_CALLS(X)                                                                        \
    X(dup(listener))                                                                             \
    X(fcntl(listener, F_DUPFD, 0))                                                               \
    X(fcntl(listener, F_DUPFD_CLOEXEC, 0))                                                       \
    X(open(PAGE, O_RDONLY))                                                                      \
    X(open("/dev/null", O_RDWR))                                                                 \
    X(open("other", O_RDONLY))                                                                   \
    X(creat("created", 0600))                                                                    \
    X((int)syscall(SYS_openat2, AT_FDCWD, PAGE, &(struct open_how){0}, sizeof(struct open_how))) \
    X(socket(AF_INET, SOCK_STREAM, 0))                                                           \
    X(accept(listener, NULL, NULL))                                                              \
    X(accept4(listener, NULL, NULL, SOCK_NONBLOCK))                                              \
    X(first_of_pair(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), pair))                            \
    X(first_of_pair(pipe(pair), pair))                                                           \
    X(receive_descriptor(mailbox))                                                               \
    X(epoll_create1(0))                                                                          \
    X(eventfd(0, 0))                                                                             \
    X(timerfd_create(CLOCK_MONOTONIC, 0))                                                        \
    X(signalfd(-1, &(sigset_t){0}, 0))                                                           \
    X(inotify_init1(0))                                                                          \
    X(memfd_create("memory", 0))                                                                 \
    X(pidfd_open(getpid(), 0))                                                                   \
    X(ioctl(namespace_file, NS_GET_USERNS))

/* The call comes with a saved open below it, with one above it, and just after one has closed. */
#define CHECK_NUMBERS_OF(call)            \
    warm_up_page(PAGE, PAGE_TEXT);        \
    CHECK_EQUAL(call, lowest);            \
    CHECK_EQUAL(open_page(), lowest + 1); \
    CHECK_EQUAL(call, lowest + 2);        \
    CHECK_EQUAL(open_page(), lowest + 3); \
    MUST(close(lowest + 1));              \
    CHECK_EQUAL(call, lowest + 1);        \
    close_in_turn(lowest);

/* Each number that comes free must be the next one used. */
static void close_in_turn(int lowest) {
    expect_text_and_end(lowest + 3, PAGE_TEXT);
    for (int number = lowest + 3; number >= lowest; number--) {
        MUST(close(number));
        CHECK_EQUAL(open_page(), number);
        MUST(close(number));
    }
}

static void create_in_every_way(struct stage *stage) {
    int pair[2] = {-1, -1};
    listener = stage->listener;
    mailbox = mailbox_open();
    namespace_file = MUST(open("/proc/self/ns/uts", O_RDONLY));
    write_text("other", "");
    write_text(PAGE, PAGE_TEXT);
    int lowest = lowest_free_number();
    CREATING_CALLS(CHECK_NUMBERS_OF)
}

static void supply_connections_and_descriptors(struct stage *stage) {
    mailbox = mailbox_connect();
    for (int i = 0; i < CREATIONS_PER_CALL; i++) {
        send_descriptor(mailbox, stage->connection);
        connect_to_board_port(false);
        connect_to_board_port(false);
    }
}

SCENARIO(lowest_free_numbers, create_in_every_way, supply_connections_and_descriptors)

static int just_closed(void) {
    warm_up_page(PAGE, PAGE_TEXT);
    int file = open_page();
    MUST(close(file));
    return file;
}

SOLO_SCENARIO(closed_number) {
    char byte = 0;
    int epoll = MUST(epoll_create1(0));
    create_warm_page();
    CHECK_FAILS(close(just_closed()), EBADF);
    CHECK_FAILS(read(just_closed(), &byte, 1), EBADF);
    CHECK_FAILS(write(just_closed(), &byte, 1), EBADF);
    CHECK_FAILS(lseek(just_closed(), 0, SEEK_SET), EBADF);
    CHECK_FAILS(fstat(just_closed(), &(struct stat){0}), EBADF);
    CHECK_FAILS(fcntl(just_closed(), F_GETFD), EBADF);
    CHECK_FAILS(dup(just_closed()), EBADF);
    CHECK_FAILS(dup2(just_closed(), 100), EBADF);
    CHECK_FAILS(fsync(just_closed()), EBADF);
    CHECK_FAILS(recv(just_closed(), &byte, 1, 0), EBADF);
    CHECK_FAILS(sendfile(stage->connection, just_closed(), NULL, 1), EBADF);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_SHARED, just_closed(), 0), EBADF);
    CHECK_FAILS(epoll_ctl(epoll, EPOLL_CTL_ADD, just_closed(), &(struct epoll_event){0}), EBADF);
    CHECK_FAILS(readlink(FORMAT("/proc/self/fd/%d", just_closed()), &byte, 1), ENOENT);
    CHECK_EQUAL(wait_once(BY_POLL, just_closed(), POLLIN, 0), POLLNVAL);
    struct watch by_select = watch_open(BY_SELECT, just_closed(), POLLIN);
    CHECK_FAILS(watch_wait(&by_select, 0), EBADF);
}

SOLO_SCENARIO(number_replaced) {
    write_text("other", "other");
    int other = MUST(open("other", O_RDONLY));
    create_warm_page();
    int in_use = open_page();
    CHECK_EQUAL(dup2(other, in_use), in_use);
    expect_text(in_use, "ot");
    int vacant = just_closed();
    CHECK_EQUAL(dup2(other, vacant), vacant);
    CHECK_EQUAL(open_page(), vacant + 1);
    expect_text_and_end(vacant, "her");
    expect_text_and_end(vacant + 1, PAGE_TEXT);
}

/* Ferry's own descriptors are among these, when the limit is the usual one. */
#define LAST_NUMBER 1023

static void expect_page_still_followed(void) {
    expect_page(PAGE, PAGE_TEXT);
    checkpoint();
    warm_up_page(PAGE, PAGE_TEXT);
    replace_page(PAGE, "new");
    expect_page(PAGE, "new");
}

SOLO_SCENARIO(every_number_closed) {
    create_warm_page();
    int file = open_page();
    MUST(close_range(file, ~0U, 0));
    CHECK_FAILS(lseek(file, 0, SEEK_SET), EBADF);
    CHECK_EQUAL(just_closed(), file);
    for (int number = file; number <= LAST_NUMBER; number++)
        CHECK_FAILS(close(number), EBADF);
    expect_page_still_followed();
}

SOLO_SCENARIO(every_number_replaced) {
    write_text("other", "other");
    int other = MUST(open("other", O_RDONLY));
    create_warm_page();
    int file = open_page();
    for (int number = file + 2; number <= LAST_NUMBER; number++)
        CHECK_EQUAL(dup2(other, number), number);
    expect_text_and_end(file, PAGE_TEXT);
    warm_up_page(PAGE, PAGE_TEXT);
    for (int number = file + 2; number <= LAST_NUMBER; number++) {
        CHECK_EQUAL(lseek(number, 0, SEEK_CUR), 0);
        MUST(close(number));
    }
    go_idle(); /* after being crowded out, Ferry keeps away for a while */
    expect_page_still_followed();
}
