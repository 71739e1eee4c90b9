#include "base/functions.h"

#define HEADER_BYTES 12
/* Version 1, then the encodings: pc-relative 4 bytes, unsigned 4 bytes, header-relative 4 bytes. */
#define HEADER_FORM 0x3b031b01

static int32_t word_at(const uint8_t *bytes) {
    int32_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

struct functions functions_open(const uint8_t *header, intptr_t shift) {
    if (!header || word_at(header) != HEADER_FORM)
        return (struct functions){0};
    return (struct functions){header, shift, (uint32_t)word_at(header + 8)};
}

static const uint8_t *table_field(const struct functions *functions, size_t index, size_t field) {
    return functions->header + word_at(functions->header + HEADER_BYTES + 8 * index + 4 * field);
}

size_t functions_up_to(const struct functions *functions, const uint8_t *address) {
    size_t low = 0;
    size_t high = functions->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table_field(functions, middle, 0) + functions->shift <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct function functions_get(const struct functions *functions, size_t index) {
    const uint8_t *start = table_field(functions, index, 0);
    const uint8_t *record = table_field(functions, index, 1);
    const uint8_t *begin_field = record + 8;
    /* The record repeats the start, which shows that its fields have the usual encoding. */
    uint32_t size = begin_field + word_at(begin_field) == start ? word_at(begin_field + 4) : 0;
    start += functions->shift;
    return (struct function){start, start + size, record};
}
