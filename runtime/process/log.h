/* The file of `--log`. */
#pragma once

void log_open(const char *path);
void log_close(void);
void log_forked(void);

/* Gives up the descriptor `fd`, if it is the log's, for another. */
void log_move_from(int fd);

void log_line(const char *text, const char *more);

/* Writes "descriptor FD: TEXT NUMBER". */
void log_descriptor(int fd, const char *text, long number);
