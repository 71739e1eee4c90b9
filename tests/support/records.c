#include "support/records.h"

#include "support/clock.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#define RECORD_SIZE 8 /* seven hexadecimal digits and a newline */
#define SLOW_READ_SIZE 1500
#define SLOW_READ_PAUSE_US 200

static char record_byte(long offset) {
    long digits_after = RECORD_SIZE - 2 - (offset % RECORD_SIZE);
    if (digits_after < 0)
        return '\n';
    return "0123456789abcdef"[((offset / RECORD_SIZE) >> (4 * digits_after)) & 15];
}

void fill_records(char *buffer, long offset, size_t length) {
    for (size_t i = 0; i < length; i++)
        buffer[i] = record_byte(offset++);
}

void check_records(const char *buffer, long offset, size_t length) {
    for (size_t i = 0; i < length; i++, offset++) {
        if (buffer[i] != record_byte(offset))
            FAIL("byte %ld, in record %lx, is wrong: \"%.*s\"", offset, offset / RECORD_SIZE,
                 (int)MIN(length - i, 24), buffer + i);
    }
}

int create_records_file(const char *name, long length) {
    int file = MUST(open(name, O_RDWR | O_CREAT | O_EXCL, 0600));
    char piece[RECORDS_PIECE_MAX];
    for (long offset = 0; offset < length; offset += RECORDS_PIECE_MAX) {
        size_t size = MIN(length - offset, RECORDS_PIECE_MAX);
        fill_records(piece, offset, size);
        CHECK_EQUAL(pwrite(file, piece, size, offset), size);
    }
    return file;
}

ssize_t send_records(int socket, long *offset, size_t length, int flags) {
    char piece[RECORDS_PIECE_MAX];
    CHECK(length <= sizeof piece);
    fill_records(piece, *offset, length);
    ssize_t sent = send(socket, piece, length, flags);
    *offset += MAX(sent, 0);
    return sent;
}

long read_records(int socket, long offset, long end, bool slowly) {
    char piece[RECORDS_PIECE_MAX];
    long most = slowly ? SLOW_READ_SIZE : RECORDS_PIECE_MAX;
    while (offset < end) {
        errno = 0;
        ssize_t got = read(socket, piece, MIN(end - offset, most));
        if (got <= 0)
            break;
        check_records(piece, offset, got);
        offset += got;
        if (slowly)
            pause_us(SLOW_READ_PAUSE_US);
    }
    return offset;
}

void expect_records(int socket, long offset, long end, bool slowly) {
    CHECK_EQUAL(read_records(socket, offset, end, slowly), end);
}
