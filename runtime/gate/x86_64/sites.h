/*
 * Finds the syscall instructions in a module, and how to catch each one. A change in the result
 * needs a new SITE_TABLE_VERSION.
 *
 * A five-byte jump does not fit in a two-byte instruction, and nothing can prove that its
 * neighbours are no branch targets. So no patch spans two instructions:
 *
 * - The nearest instruction of five bytes or more before the site is *evicted*: it becomes a jump
 *   to a trampoline, which holds a copy of everything from there to the site.
 * - If there is none, or a branch may land after it, the site becomes a short jump to an *island*,
 *   a long jump in padding nearby.
 * - Otherwise the site becomes a trap, so that a way in that nobody foresaw is slow but caught.
 */
#pragma once

#include "base/functions.h"

#include <stdbool.h>

struct code {
    const uint8_t *start;
    const uint8_t *end;
    struct functions functions;
};

struct site {
    const uint8_t *address;
    const uint8_t *island;  /* or NULL */
    uint8_t island_skip;    /* the island is inside a live no-op this long, two bytes in; or 0 */
    uint8_t moved;          /* bytes from the evicted instruction to the site, or 0 */
    uint8_t evicted_length; /* the only moved instruction that can hold a relative address... */
    uint8_t relative_field; /* ...at this offset, or 0 */
};

#define SITES_UNCAUGHT (-1)

/* Returns the number of sites, in order, or SITES_UNCAUGHT if there may be one that cannot be told
 * from data, or there are too many. This is library code: it uses vector registers. */
long sites_find(const struct code *code, struct site *sites, size_t capacity);
