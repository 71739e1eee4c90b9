/* Where a loop's bytes go. */
#pragma once

/* A new file in the current folder. */
int open_file(long number);

/* `kind` is file, pipe, tcp or udp. A child on `reader_core` drains a pipe or a connection, and
 * prints how many bytes came. */
int open_sink(const char *kind, int reader_core);

/* Waits for the child too. */
void close_sink(int sink);
