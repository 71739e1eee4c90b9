/* Strings, for code that may not call libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

size_t text_length(const char *text);

/* What follows `prefix` in `text`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* What follows the first `part` in `text`, or NULL. */
const char *text_find(const char *text, const char *part);

bool text_equal(const char *a, const char *b);

/* Reads a decimal number and returns what follows it. */
const char *text_number(const char *text, uint64_t *number);

/* Text being written into a buffer. It is always terminated, and cut if it does not fit. */
struct writer {
    char *at;
    char *end;
};

#define WRITER(buffer) ((struct writer){(buffer), (buffer) + sizeof(buffer)})

void write_bytes(struct writer *writer, const char *bytes, size_t size);
void write_text(struct writer *writer, const char *text);
void write_number(struct writer *writer, uint64_t number, int minimum_digits);
