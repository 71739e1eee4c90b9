/* The loops that are measured, written as a program that knows nothing of Ferry would. */
#pragma once

/* Each does its work `rounds` times, and exits if a call fails. */
typedef void loop_function(const char *input, int out, long rounds);

loop_function copy_4k, copy_64k, write_records, write_records_by_call, seek_and_read, read_small;
