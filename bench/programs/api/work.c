#include "work.h"

#include "options.h"

#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RECORD = 64, BLOCK = 4096, MOST_OPERATIONS = 4096 };
/* Odd, so that it visits every record, and no read continues where the last one ended. */
enum { STRIDE = 389 };

static struct call calls[4 * MOST_OPERATIONS];
struct round the_round = {.calls = calls};

static _Alignas(BLOCK) char data[1024 * BLOCK];
static _Alignas(BLOCK) char arrived[sizeof data];
static int outputs[2];
static int output_count;
static int receiver;

void wrong_result(const struct call *call, long result) {
    errx(1, "system call %ld gave %ld, not %ld", call->number, result, call->expected);
}

static long must(long result, const char *what) {
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static void must_match(const void *bytes, long count, const void *expected, long expected_count) {
    if (count != expected_count || memcmp(bytes, expected, count) != 0)
        errx(1, "wrong output");
}

static void add(long number, int descriptor, long second, long third, long position) {
    bool is_positioned = number == SYS_pread64 || number == SYS_pwrite64;
    calls[the_round.count++] = (struct call){
        .number = number,
        .args = {descriptor, second, third, is_positioned ? position : 0},
        .expected = number == SYS_lseek ? second : third,
        .position = position,
    };
}

static void begin(int calls_per_batch) {
    if (options.operations > MOST_OPERATIONS)
        errx(2, "a round has at most %d operations", MOST_OPERATIONS);
    the_round.per_batch = calls_per_batch;
}

static void make_data(size_t size) {
    if (size > sizeof data)
        errx(2, "a round has at most %zu bytes", sizeof data);
    arc4random_buf(data, size);
}

static int new_file(void) {
    char name[] = "file-XXXXXX";
    return must(mkstemp(name), "mkstemp");
}

static int input_file(long size) {
    make_data(size);
    int file = new_file();
    if (write(file, data, size) != size)
        err(1, "write");
    return file;
}

static void empty_out(int file) {
    must(ftruncate(file, 0), "ftruncate");
    must(lseek(file, 0, SEEK_SET), "lseek");
}

static void plan_empty(void) {
    begin(options.size);
    long parent = getppid();
    while (the_round.count < options.operations)
        calls[the_round.count++] = (struct call){.number = SYS_getppid, .expected = parent};
}

static void check_empty(void) {}

static void plan_output(long number, int files, long size) {
    begin(options.size);
    make_data(options.operations * size);
    while (output_count < files)
        outputs[output_count++] = new_file();
    for (int i = 0; i < options.operations; i++)
        add(number, outputs[i % files], (long)(data + i * size), size, i / files * size);
}

static void plan_writes(void) {
    plan_output(SYS_write, 1, RECORD);
}

static void plan_pwrites(void) {
    plan_output(SYS_pwrite64, 1, RECORD);
}

static void plan_blocks(void) {
    plan_output(SYS_pwrite64, 1, BLOCK);
}

static void plan_two_files(void) {
    plan_output(SYS_write, 2, RECORD);
}

static void check_output(void) {
    long size = calls[0].expected;
    for (int file = 0; file < output_count; file++) {
        long left = must(pread(outputs[file], arrived, sizeof arrived, 0), "pread");
        for (int i = file; i < the_round.count; i += output_count, left -= size)
            must_match(arrived + calls[i].position, size, data + i * size, size);
        if (left != 0)
            errx(1, "wrong file size");
        empty_out(outputs[file]);
    }
}

static void plan_udp(void) {
    begin(options.size);
    make_data(options.operations * RECORD);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int room = options.operations * BLOCK; /* The whole round waits there until it is checked. */
    receiver = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
    must(setsockopt(receiver, SOL_SOCKET, SO_RCVBUF, &room, sizeof room), "setsockopt");
    struct timeval patience = {.tv_sec = 10};
    must(setsockopt(receiver, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), "setsockopt");
    must(bind(receiver, (struct sockaddr *)&address, length), "bind");
    must(getsockname(receiver, (struct sockaddr *)&address, &length), "getsockname");
    int sender = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
    must(connect(sender, (struct sockaddr *)&address, length), "connect");
    for (int i = 0; i < options.operations; i++)
        add(SYS_sendto, sender, (long)(data + i * RECORD), RECORD, 0);
}

static void check_udp(void) {
    for (int i = 0; i < the_round.count; i++) {
        long size = must(recv(receiver, arrived, BLOCK, 0), "recv");
        must_match(arrived, size, data + i * RECORD, RECORD);
    }
    if (recv(receiver, arrived, BLOCK, MSG_DONTWAIT) >= 0)
        errx(1, "a datagram too many");
}

static long scattered(int index) {
    return index * STRIDE % MOST_OPERATIONS * RECORD;
}

static void plan_input(bool seeks) {
    begin((1 + seeks) * options.size);
    int file = input_file(MOST_OPERATIONS * RECORD);
    for (int i = 0; i < options.operations; i++) {
        if (seeks)
            add(SYS_lseek, file, scattered(i), SEEK_SET, 0);
        add(seeks ? SYS_read : SYS_pread64, file, (long)(arrived + i * RECORD), RECORD,
            scattered(i));
    }
}

static void plan_reads(void) {
    plan_input(false);
}

static void plan_seeks(void) {
    plan_input(true);
}

static void check_input(void) {
    for (int i = 0; i < options.operations; i++)
        must_match(arrived + i * RECORD, RECORD, data + scattered(i), RECORD);
    memset(arrived, 0, options.operations * RECORD);
}

/* A batch appends a file of `size` blocks to the output. An operation is one block. */
static void plan_copy(void) {
    begin(2 * options.size + 2);
    the_round.is_chain = true;
    int input = input_file(options.size * BLOCK);
    outputs[0] = new_file();
    for (int first = 0; first < options.operations; first += options.size) {
        add(SYS_lseek, input, 0, SEEK_SET, 0);
        for (int i = 0; i < options.size; i++) {
            add(SYS_read, input, (long)arrived, BLOCK, i * BLOCK);
            add(SYS_write, outputs[0], (long)arrived, BLOCK, (first + i) * BLOCK);
        }
        add(SYS_read, input, (long)arrived, BLOCK, options.size * BLOCK);
        calls[the_round.count - 1].expected = 0;
    }
}

static void check_copy(void) {
    long size = options.size * BLOCK;
    long end = options.operations * BLOCK;
    for (long at = 0; at <= end; at += size)
        must_match(arrived, pread(outputs[0], arrived, size, at), data, at < end ? size : 0);
    empty_out(outputs[0]);
}

const struct work works[] = {
    {"empty", plan_empty, check_empty},
    {"writes", plan_writes, check_output},
    {"pwrites", plan_pwrites, check_output},
    {"blocks", plan_blocks, check_output},
    {"two-files", plan_two_files, check_output},
    {"udp", plan_udp, check_udp},
    {"reads", plan_reads, check_input},
    {"seeks", plan_seeks, check_input},
    {"copy", plan_copy, check_copy},
    {0},
};
