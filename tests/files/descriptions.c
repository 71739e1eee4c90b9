/* A descriptor from a saved open has an offset and flags of its own, which its copies share. */
#include "files/page.h"
#include "support/board.h"
#include "support/mailbox.h"
#include "support/watch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* Opens the page by the fast path, and reads its first two bytes. */
static int open_part_read(int flags) {
    int file = -1;
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        CHECK(file < 0 || close(file) == 0);
        file = MUST(open(PAGE, O_RDONLY | flags));
        expect_text(file, "01");
    }
    return file;
}

static int create_part_read(void) {
    write_text(PAGE, PAGE_TEXT);
    return open_part_read(0);
}

SOLO_SCENARIO(offsets) {
    char byte = 0;
    int first = create_part_read();
    int second = open_page();
    expect_text(second, "0123");
    expect_text(first, "2");
    CHECK_EQUAL(pread(first, &byte, 1, 8), 1);
    CHECK_EQUAL(byte, '8');
    CHECK_EQUAL(sendfile(stage->connection, first, NULL, 2), 2);
    CHECK_EQUAL(lseek(first, 0, SEEK_CUR), 5);
    CHECK_FAILS(lseek(first, -6, SEEK_CUR), EINVAL);
    CHECK_FAILS(lseek(first, 0, 99), EINVAL);
    CHECK_FAILS(lseek(first, LONG_MAX, SEEK_CUR), EINVAL);
    CHECK_EQUAL(lseek(first, -1, SEEK_END), 9);
    expect_text_and_end(first, "9");
    CHECK_EQUAL(lseek(first, 3, SEEK_DATA), 3);
    expect_text(first, "3");
    CHECK_EQUAL(lseek(first, 100, SEEK_SET), 100);
    expect_end(first);
    MUST(close(first));
    expect_text_and_end(open_page(), PAGE_TEXT);
    expect_text_and_end(second, "456789");
}

SOLO_SCENARIO(flags) {
    static const int choices[] = {0, O_CLOEXEC, O_NONBLOCK, O_CLOEXEC | O_NONBLOCK, O_NOFOLLOW};
    write_text(PAGE, PAGE_TEXT);
    for (int i = 0; i < COUNT_OF(choices); i++) {
        int unsaved = MUST(open(FORMAT("fresh%d", i), O_RDONLY | O_CREAT | choices[i], 0600));
        for (int round = 0; round < 2; round++) {
            int file = open_part_read(choices[i]);
            CHECK_EQUAL(fcntl(file, F_GETFD), fcntl(unsaved, F_GETFD));
            CHECK_EQUAL(fcntl(file, F_GETFL), fcntl(unsaved, F_GETFL));
            /* The next round's descriptor must not have these. */
            MUST(fcntl(file, F_SETFL, O_APPEND | (~choices[i] & O_NONBLOCK)));
            MUST(fcntl(file, F_SETFD, !(choices[i] & O_CLOEXEC)));
            MUST(close(file));
        }
    }
}

SOLO_SCENARIO(other_calls) {
    char bytes[2] = "";
    struct statx status;
    int ends[2];
    MUST(pipe(ends));
    int copy = MUST(open("copy", O_RDWR | O_CREAT, 0600));
    int epoll = MUST(epoll_create1(0));
    CHECK_EQUAL(readv(create_part_read(), &(struct iovec){bytes, 1}, 1), 1);
    CHECK_EQUAL(bytes[0], '2');
    CHECK_EQUAL(queue_length(open_part_read(0), FIONREAD), 8);
    CHECK_EQUAL(splice(open_part_read(0), NULL, ends[1], NULL, 3, 0), 3);
    expect_text(ends[0], "234");
    CHECK_EQUAL(copy_file_range(open_part_read(0), NULL, copy, NULL, 3, 0), 3);
    CHECK_EQUAL(sendfile(copy, open_part_read(0), NULL, 2), 2);
    expect_page("copy", "23423");
    MUST(statx(open_part_read(0), "", AT_EMPTY_PATH, STATX_SIZE, &status));
    CHECK_EQUAL(status.stx_size, strlen(PAGE_TEXT));
    CHECK_FAILS(write(open_part_read(0), "x", 1), EBADF);
    CHECK_FAILS(ftruncate(open_part_read(0), 0), EINVAL);
    CHECK_FAILS(recv(open_part_read(0), bytes, 1, 0), ENOTSOCK);
    CHECK_FAILS(epoll_ctl(epoll, EPOLL_CTL_ADD, open_part_read(0), &(struct epoll_event){0}),
                EPERM);
    CHECK_EQUAL(wait_once(BY_POLL, open_part_read(0), POLLIN | POLLOUT, 0), POLLIN | POLLOUT);
    CHECK_EQUAL(wait_once(BY_SELECT, open_part_read(0), POLLIN | POLLOUT, 0), POLLIN | POLLOUT);
    MUST(fchmod(open_part_read(0), 0400));
    MUST(statx(AT_FDCWD, PAGE, 0, STATX_MODE, &status));
    CHECK_EQUAL(status.stx_mode, S_IFREG | 0400);
}

SOLO_SCENARIO(seen_in_proc) {
    struct text target = {""};
    MUST(readlink(FORMAT("/proc/self/fd/%d", create_part_read()), target.bytes,
                  sizeof target.bytes - 1));
    CHECK(strcmp(basename(target.bytes), PAGE) == 0);
    expect_page(FORMAT("/proc/self/fd/%d", open_part_read(0)), PAGE_TEXT);
    expect_page(FORMAT("/dev/fd/%d", open_part_read(0)), PAGE_TEXT);
    CHECK_EQUAL(kernel_detail(open_part_read(0), "pos"), 2);
}

/* What is open stays the old file, though its name is another's by the time it is first copied. */
SOLO_SCENARIO(outlives_its_name) {
    struct stat status;
    int read_later = create_part_read();
    int copied_later = open_part_read(0);
    replace_page(PAGE, "new");
    warm_up_page(PAGE, "new");
    MUST(fstat(read_later, &status));
    CHECK_EQUAL(status.st_nlink, 0);
    expect_text_and_end(read_later, "23456789");
    expect_text_and_end(MUST(dup(copied_later)), "23456789");
}

/* Permission is checked at the open, and not again. */
SOLO_SCENARIO(outlives_its_permission) {
    int first = create_part_read();
    int second = open_part_read(0);
    MUST(chmod(PAGE, 0));
    expect_text_and_end(MUST(dup(first)), "23456789");
    expect_text_and_end(MUST(dup(second)), "23456789");
}

SOLO_SCENARIO(outlives_idleness) {
    int first = create_part_read();
    int second = open_part_read(0);
    go_idle();
    expect_text_and_end(first, "23456789");
    expect_text_and_end(MUST(dup(second)), "23456789");
}

/* Two more bytes were read through a copy, and that moved no other offset. */
static void expect_shared_offset(int file, int bystander) {
    expect_text(file, "45");
    expect_text(bystander, "23");
    expect_page(PAGE, PAGE_TEXT);
}

SOLO_SCENARIO(shared_by_dup) {
    int bystander = create_part_read();
    int file = open_part_read(0);
    int copy = MUST(dup(file));
    expect_text(copy, "23");
    expect_shared_offset(file, bystander);
    MUST(close(file));
    expect_text_and_end(copy, "6789");
}

SOLO_SCENARIO(shared_by_fork) {
    int bystander = create_part_read();
    int file = open_part_read(0);
    pid_t child = MUST(fork());
    if (child == 0) {
        expect_text(file, "23");
        warm_up_page(PAGE, PAGE_TEXT);
        _exit(0);
    }
    expect_child_end(child, 0);
    expect_shared_offset(file, bystander);
}

/* The shell must have `kept`, and neither of the two numbers after it. */
static const char *inheritance_check(int kept) {
    static struct text command;
    return format_into(&command,
                       "cd /proc/self/fd && [ ! -e %d -a ! -e %d ] && [ $(head -c2 <&%d) = 23 ]",
                       kept + 1, kept + 2, kept);
}

static int open_for_inheritance(void) {
    write_text(PAGE, PAGE_TEXT);
    int kept = open_part_read(0);
    open_part_read(O_CLOEXEC);
    warm_up_page(PAGE, PAGE_TEXT);
    return kept;
}

SOLO_SCENARIO(shared_by_spawn) {
    int file = open_for_inheritance();
    CHECK_EQUAL(system(inheritance_check(file)), 0);
    expect_shared_offset(file, file + 1);
}

static void execute_with_open_page(struct stage *stage) {
    (void)stage;
    MUST(execl("/bin/sh", "sh", "-c", inheritance_check(open_for_inheritance()), NULL));
}

SCENARIO(shared_by_exec, execute_with_open_page, stand_by, .in_child = true)

static void pass_page_to_peer(struct stage *stage) {
    (void)stage;
    int mailbox = mailbox_connect();
    int bystander = create_part_read();
    int file = open_part_read(0);
    send_descriptor(mailbox, file);
    await_announcement();
    expect_shared_offset(file, bystander);
}

static void read_passed_page(struct stage *stage) {
    (void)stage;
    expect_text(receive_descriptor(mailbox_open()), "23");
    announce();
}

SCENARIO(shared_by_scm_rights, pass_page_to_peer, read_passed_page)
