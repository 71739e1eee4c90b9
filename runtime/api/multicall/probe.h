/* Asks the kernel what a descriptor is. An answer holds only for the calls at hand. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* The type, size, inode and device. Without an answer they are zero, which is no kind of file. */
void probe_status(int fd, struct statx *status);

/* The flags of a regular file that stores its bytes and is open without O_DIRECT; else -1. */
long probe_file_flags(int fd, const struct statx *status);
bool probe_is_plain_file(int fd, const struct statx *status, int unwanted_flags);

/* The sockets that keep no boundaries between sends. */
enum stream { STREAM_NONE, STREAM_UNIX, STREAM_TCP };
enum stream probe_stream(int fd, const struct statx *status);

/* How much a Unix stream socket queues in one piece. */
#define SURELY_UNSPLIT_BYTES 2048 /* with the smallest SO_SNDBUF */
long probe_unsplit_bytes(int fd);

/* In one call, of any descriptor. */
bool probe_is_tcp(int fd);

/* A pipe that holds nothing and is not in packet mode. */
bool probe_is_empty_pipe(int fd, const struct statx *status);

/* Beyond this offset a write raises SIGXFSZ. */
unsigned long probe_size_limit(void);
