/* A sendfile that becomes part of a send still behaves as a sendfile. */
#include "support/check.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define FILE_SIZE 3000

static int start_reply(int connection) {
    int file = create_records_file("page", FILE_SIZE);
    set_cork(connection, true);
    send_text(connection, "head");
    return file;
}

static void expect_page(struct stage *stage) {
    expect_text(stage->connection, "head");
    expect_records(stage->connection, 0, FILE_SIZE, false);
    expect_end(stage->connection);
}

static void truncate_after_sendfile(struct stage *stage) {
    int file = start_reply(stage->connection);
    CHECK_EQUAL(sendfile(stage->connection, file, NULL, FILE_SIZE), FILE_SIZE);
    MUST(ftruncate(file, 0));
    MUST(close(stage->connection));
}

static void reuse_number_after_sendfile(struct stage *stage) {
    int file = start_reply(stage->connection);
    CHECK_EQUAL(sendfile(stage->connection, file, &(off_t){0}, FILE_SIZE), FILE_SIZE);
    MUST(close(file));
    CHECK_EQUAL(open("/dev/zero", O_RDONLY), file);
    MUST(close(stage->connection));
}

static void check_offsets_and_position(struct stage *stage) {
    int out = stage->connection;
    int file = start_reply(out);
    off_t offset = 0;
    CHECK_EQUAL(sendfile(out, file, &offset, 1000), 1000);
    CHECK_EQUAL(offset, 1000);
    CHECK_EQUAL(lseek(file, 1000, SEEK_CUR), 1000);

    CHECK_EQUAL(sendfile(out, file, NULL, 1000), 1000);
    CHECK_EQUAL(sendfile(out, file, NULL, 0), 0);
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), 2000);

    offset = 2000;
    CHECK_EQUAL(sendfile(out, file, &offset, 5000), FILE_SIZE - 2000);
    CHECK_EQUAL(sendfile(out, file, &offset, 5000), 0);
    CHECK_EQUAL(offset, FILE_SIZE);
    CHECK_EQUAL(lseek(file, 0, SEEK_CUR), 2000);
    MUST(close(out));
}

static void check_refusals(struct stage *stage) {
    int out = stage->connection;
    int file = start_reply(out);
    int write_only = MUST(open("page", O_WRONLY));
    int folder = MUST(open(".", O_RDONLY));
    int ends[2];
    MUST(pipe(ends));
    send_text(ends[1], "not a file");
    CHECK_FAILS(sendfile(out, write_only, NULL, 10), EBADF);
    CHECK_FAILS(sendfile(out, -1, NULL, 10), EBADF);
    CHECK_FAILS(sendfile(out, file, &(off_t){-1}, 10), EINVAL);
    CHECK_FAILS(sendfile(out, folder, NULL, 10), EINVAL);
    CHECK_FAILS(sendfile(out, ends[0], NULL, 10), EINVAL);
    CHECK_FAILS(sendfile(out, ends[0], &(off_t){0}, 10), ESPIPE);
    CHECK_EQUAL(sendfile(out, file, NULL, FILE_SIZE), FILE_SIZE);
    MUST(close(out));
}

SCENARIO(sendfile_then_truncate, truncate_after_sendfile, expect_page)
SCENARIO(sendfile_then_reuse_number, reuse_number_after_sendfile, expect_page)
SCENARIO(sendfile_offsets, check_offsets_and_position, expect_page)
SCENARIO(sendfile_refusals, check_refusals, expect_page)
