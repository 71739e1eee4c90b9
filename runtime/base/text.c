#include "base/text.h"

size_t text_length(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *text_after(const char *text, const char *prefix) {
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

const char *text_find(const char *text, const char *part) {
    for (; *text; text++) {
        const char *rest = text_after(text, part);
        if (rest)
            return rest;
    }
    return NULL;
}

bool text_equal(const char *a, const char *b) {
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

const char *text_number(const char *text, uint64_t *number) {
    for (*number = 0; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (uint64_t)(*text - '0');
    return text;
}

void write_bytes(struct writer *writer, const char *bytes, size_t size) {
    for (; size > 0 && writer->at + 1 < writer->end; size--)
        *writer->at++ = *bytes++;
    *writer->at = '\0';
}

void write_text(struct writer *writer, const char *text) {
    write_bytes(writer, text, text_length(text));
}

void write_number(struct writer *writer, uint64_t number, int minimum_digits) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (--minimum_digits > 0 || number);
    write_bytes(writer, digits + first, sizeof digits - first);
}
