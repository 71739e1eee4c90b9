/* Loops that may become copy_file_range. */
#include "lists.h"

#include <string.h>

#define CHUNK 4096
#define SIZE (200 * CHUNK + 100)

static char buffer[CHUNK];

static void copy_whole(int to) {
    int from = new_file(SIZE, 0);
    add_copy_loop(from, to, buffer, CHUNK);
    CHECK_EQUAL(run_list(FERRY_LOOP), 2);
    EXPECT_RESULTS(0, 100);
    CHECK_EQUAL(calls[0].total, SIZE);
    CHECK_EQUAL(calls[1].total, SIZE);
    CHECK_EQUAL(offset_of(from), SIZE);
    CHECK_EQUAL(offset_of(to), SIZE);
    CHECK(memcmp(buffer, data + SIZE - 100, 100) == 0);
    CHECK(memcmp(buffer + 100, data + SIZE - CHUNK, CHUNK - 100) == 0);
    expect_file(to, SIZE);
}

CASE(copy_between_files) {
    copy_whole(new_file(0, 0));
}

CASE(copy_that_appends) {
    copy_whole(new_file(0, O_APPEND));
}

CASE(copy_meets_size_limit) {
    int to = new_file(0, 0);
    add_copy_loop(new_file(SIZE, 0), to, buffer, CHUNK);
    limit_file_size(32 * CHUNK);
    CHECK_EQUAL(run_list(FERRY_LOOP), 1);
    EXPECT_RESULTS(CHUNK, -EFBIG);
    CHECK_EQUAL(take_signals(SIGXFSZ), 1);
    expect_file(to, 32 * CHUNK);
}

/* The disk must have room for the source, but not for all of the copy. */
CASE(disk_fills_during_copy) {
    int from = new_file(SIZE, 0);
    int to = new_file(0, 0);
    add_copy_loop(from, to, buffer, 1000);
    CHECK_EQUAL(run_list(FERRY_LOOP), 1);
    long written = calls[1].total;
    long last_chunk = written - written % 1000;
    EXPECT_RESULTS(1000, written % 1000);
    CHECK_EQUAL(calls[0].total, last_chunk + 1000);
    CHECK_EQUAL(offset_of(from), last_chunk + 1000);
    CHECK_EQUAL(offset_of(to), written);
    CHECK(memcmp(buffer, data + last_chunk, 1000) == 0);
    expect_file(to, written);
}
