#include "loops.h"

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BODY_BYTES 200
#define ITEM_WORDS 8

struct header {
    uint64_t number;
    uint64_t length;
};

static int open_input(const char *path) {
    int in = open(path, O_RDONLY);
    if (in < 0)
        err(1, "%s", path);
    return in;
}

__attribute__((always_inline)) static inline void copy(const char *input, int out, long rounds,
                                                       char *buffer, size_t size) {
    for (long round = 0; round < rounds; round++) {
        int in = open_input(input);
        ssize_t count;
        while ((count = read(in, buffer, size)) > 0)
            if (write(out, buffer, (size_t)count) != count)
                err(1, "write");
        if (count < 0)
            err(1, "read");
        close(in);
    }
}

void copy_4k(const char *input, int out, long rounds) {
    char buffer[4096];
    copy(input, out, rounds, buffer, sizeof buffer);
}

void copy_64k(const char *input, int out, long rounds) {
    char buffer[65536];
    copy(input, out, rounds, buffer, sizeof buffer);
}

__attribute__((always_inline)) static inline void write_record(int out, long number,
                                                               const char *body, size_t length) {
    struct header header = {(uint64_t)number, length};
    if (write(out, &header, sizeof header) != sizeof header ||
        write(out, body, length) != (ssize_t)length || write(out, "\r\n", 2) != 2)
        err(1, "write");
}

__attribute__((noinline)) static void write_record_apart(int out, long number, const char *body,
                                                         size_t length) {
    write_record(out, number, body, length);
}

void write_records(const char *input, int out, long rounds) {
    (void)input;
    char body[BODY_BYTES];
    memset(body, 'x', sizeof body);
    for (long round = 0; round < rounds; round++)
        write_record(out, round, body, sizeof body);
}

void write_records_by_call(const char *input, int out, long rounds) {
    (void)input;
    char body[BODY_BYTES];
    memset(body, 'x', sizeof body);
    for (long round = 0; round < rounds; round++)
        write_record_apart(out, round, body, sizeof body);
}

/* Each item tells where the next one is, as in an index. */
void seek_and_read(const char *input, int out, long rounds) {
    int in = open_input(input);
    uint64_t item[ITEM_WORDS];
    uint64_t items = (uint64_t)lseek(in, 0, SEEK_END) / sizeof item;
    if (items == 0)
        errx(1, "%s is too short", input);
    uint64_t sum = 0;
    for (long round = 0; round < rounds; round++) {
        if (lseek(in, (off_t)(sum % items * sizeof item), SEEK_SET) < 0 ||
            read(in, item, sizeof item) != sizeof item)
            err(1, "read");
        sum += item[0];
    }
    close(in);
    dprintf(out, "%lu\n", sum);
}

void read_small(const char *input, int out, long rounds) {
    uint64_t sum = 0;
    for (long round = 0; round < rounds; round++) {
        int in = open_input(input);
        uint64_t item[ITEM_WORDS];
        ssize_t count;
        while ((count = read(in, item, sizeof item)) == sizeof item)
            sum = sum * 31 + item[0];
        if (count < 0)
            err(1, "read");
        close(in);
    }
    dprintf(out, "%lu\n", sum);
}
