/* Short texts, and files that hold them. Every failure ends the process. */
#pragma once

#include <stdbool.h>

struct text {
    char bytes[2048];
};

/* Valid until the end of the enclosing block. */
#define FORMAT(...) format_into(&(struct text){""}, __VA_ARGS__)

__attribute__((format(printf, 2, 3))) const char *format_into(struct text *text, const char *format,
                                                              ...);

struct text read_text(const char *path);

/* Creates the file, or truncates it. */
void write_text(const char *path, const char *text);

/* A number from /proc/self/fdinfo, such as "pos" or "flags", which Ferry cannot answer for. */
long kernel_detail(int descriptor, const char *name);
