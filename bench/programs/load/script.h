/* The requests to choose from, each with the reply that it must get. */
#pragma once

#include <stddef.h>

struct exchange {
    const char *request;
    size_t request_size;
    const char *reply;
    size_t reply_size;
    double weight_so_far; /* this exchange's weight and those of all before it */
};

/* The file repeats a line "WEIGHT REQUEST_SIZE REPLY_SIZE", the request, and the reply. */
void script_read(const char *path);

/* A random exchange, by weight. Every run draws the same sequence. */
const struct exchange *script_draw(void);
