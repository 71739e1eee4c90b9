/* An endless stream of numbered records, in which a lost, repeated or swapped byte shows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define RECORDS_PIECE_MAX 4096

void fill_records(char *buffer, long offset, size_t length);
void check_records(const char *buffer, long offset, size_t length);

/* Creates a file that holds the start of the stream, and returns it open at position 0. */
int create_records_file(const char *name, long length);

/* One send of up to RECORDS_PIECE_MAX bytes, which advances `offset` by what it took. */
ssize_t send_records(int socket, long *offset, size_t length, int flags);

/* Reads and checks the stream from `offset` to `end`. */
void expect_records(int socket, long offset, long end, bool slowly);

/* As expect_records, but stops early at EOF (errno is then 0) or an error, and returns where. */
long read_records(int socket, long offset, long end, bool slowly);
