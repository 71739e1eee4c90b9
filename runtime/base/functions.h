/* Where a module's functions start and end, from the search table in its .eh_frame_hdr. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct functions {
    const uint8_t *header;
    intptr_t shift; /* from where the tables are read to where the module runs */
    size_t count;
};

struct function {
    const uint8_t *start;
    const uint8_t *end;    /* equal to start if the record cannot be read */
    const uint8_t *record; /* in .eh_frame */
};

/* Without a header, or with one in a form that no linker writes, there are no functions. */
struct functions functions_open(const uint8_t *header, intptr_t shift);

/* How many functions start at or before `address`. */
size_t functions_up_to(const struct functions *functions, const uint8_t *address);

struct function functions_get(const struct functions *functions, size_t index);
