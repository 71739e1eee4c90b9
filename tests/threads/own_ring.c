/* Programs that use io_uring themselves, as InnoDB does for its files. */
#include "steps.h"
#include "support/text_files.h"
#include "support/warm_up.h"

#include <liburing.h>
#include <string.h>

static struct io_uring ring;

static int complete(void) {
    struct io_uring_cqe *completion;
    CHECK_EQUAL(io_uring_submit_and_wait(&ring, 1), 1);
    CHECK_EQUAL(io_uring_wait_cqe(&ring, &completion), 0);
    int result = completion->res;
    io_uring_cqe_seen(&ring, completion);
    return result;
}

static void write_by_ring(int descriptor, const char *text) {
    io_uring_prep_write(io_uring_get_sqe(&ring), descriptor, text, strlen(text), 0);
    CHECK_EQUAL(complete(), strlen(text));
}

static void use_ring_for_a_file(struct stage *stage) {
    CHECK_EQUAL(io_uring_queue_init(4, &ring, 0), 0);
    int file = MUST(open("table", O_RDWR | O_CREAT, 0600));
    for (int round = 10; round < 30; round++) {
        char got[3] = "";
        write_by_ring(file, FORMAT("%d", round));
        io_uring_prep_read(io_uring_get_sqe(&ring), file, got, 2, 0);
        CHECK_EQUAL(complete(), 2);
        CHECK_EQUAL(strcmp(got, FORMAT("%d", round)), 0);
        CHECK_EQUAL(strcmp(read_text("table").bytes, got), 0);
        nap();
    }
    io_uring_prep_fsync(io_uring_get_sqe(&ring), file, 0);
    CHECK_EQUAL(complete(), 0);
    checkpoint();
    nap();
    serve_rounds(stage, WARM_UP_ROUNDS);
}

static void request_again(struct stage *stage) {
    request_rounds(stage, WARM_UP_ROUNDS);
}

SCENARIO(own_ring_writes_a_file, use_ring_for_a_file, request_again)

enum way { BY_SEND, BY_WRITE, BY_NUMBER_OF_A_FILE };

static void use_ring_for_a_socket(struct stage *stage) {
    CHECK_EQUAL(io_uring_queue_init(4, &ring, 0), 0);
    int target = stage->connection;
    if (stage->variant == BY_NUMBER_OF_A_FILE) {
        target = MUST(open("table", O_RDWR | O_CREAT, 0600));
        write_by_ring(target, "row");
        MUST(close(target));
        CHECK_EQUAL(dup(stage->connection), target);
    }
    nap();
    send_text(stage->connection, "first ");
    if (stage->variant == BY_SEND) {
        io_uring_prep_send(io_uring_get_sqe(&ring), target, "second ", 7, 0);
        CHECK_EQUAL(complete(), 7);
    } else {
        write_by_ring(target, "second ");
    }
    send_text(stage->connection, "third");
}

static void expect_order(struct stage *stage) {
    expect_text(stage->connection, "first second third");
}

SCENARIO(own_ring_sends, use_ring_for_a_socket, expect_order, .variant = BY_SEND)
SCENARIO(own_ring_writes, use_ring_for_a_socket, expect_order, .variant = BY_WRITE)
SCENARIO(own_ring_writes_to_a_reused_number, use_ring_for_a_socket, expect_order,
         .variant = BY_NUMBER_OF_A_FILE)
