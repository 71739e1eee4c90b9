/* Seeks that may become the offset of a pread or pwrite. */
#include "lists.h"

#include <string.h>

static char buffers[10][10];

static void add_pairs(long number, int fd, unsigned flags) {
    for (int i = 0; i < 10; i++) {
        ADD(lseek, fd, 100 * i, SEEK_SET)->flags = flags;
        add_call(number, fd, (long)buffers[i], 10, 0);
    }
}

static void expect_pairs_read(void) {
    for (int i = 0; i < 10; i++) {
        CHECK_EQUAL(calls[2 * i].result, 100 * i);
        CHECK_EQUAL(calls[2 * i + 1].result, 10);
        CHECK(memcmp(buffers[i], data + 100 * i, 10) == 0);
    }
}

CASE(offset_unused) {
    add_pairs(SYS_read, new_file(1000, 0), FERRY_OFFSET_UNUSED);
    CHECK_EQUAL(run_list(0), 20);
    expect_pairs_read();
}

CASE(offset_unused_by_writes) {
    int fd = new_file(0, 0);
    add_pairs(SYS_write, fd, FERRY_OFFSET_UNUSED);
    CHECK_EQUAL(run_list(0), 20);
    CHECK_EQUAL(lseek(fd, 0, SEEK_END), 910);
}

CASE(offset_overwritten) {
    int fd = new_file(1000, 0);
    add_pairs(SYS_read, fd, 0);
    CHECK_EQUAL(run_list(0), 20);
    expect_pairs_read();
    CHECK_EQUAL(offset_of(fd), 910);
}

CASE(list_stops_before_offset_is_overwritten) {
    int fd = new_file(305, 0);
    add_pairs(SYS_read, fd, 0);
    calls[7].flags = FERRY_STOP_ON_SHORT;
    CHECK_EQUAL(run_list(0), 7);
    CHECK_EQUAL(offset_of(fd), 305);
}

CASE(last_seek_fails) {
    int fd = new_file(1000, 0);
    add_pairs(SYS_read, fd, 0);
    ADD(lseek, fd, -1, SEEK_SET);
    CHECK_EQUAL(run_list(0), 20);
    CHECK_EQUAL(offset_of(fd), 910);
}

CASE(device_ignores_seeks) {
    add_pairs(SYS_read, MUST(open("/dev/zero", O_RDONLY)), 0);
    CHECK_EQUAL(run_list(0), 20);
    EXPECT_RESULTS(0, 10, 0, 10, 0, 10);
}
