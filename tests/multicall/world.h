/* A descriptor of every kind for random lists to use, and all that the calls can change. */
#pragma once

#define WORLD_BUFFER_BYTES 16384

extern char world_buffer[WORLD_BUFFER_BYTES];

void world_open(void);
int world_any_descriptor(void);
int world_file(void);

/* Prints the offsets and a hash of each file, of each message sent, and of the buffer. */
void world_print_and_close(void);
