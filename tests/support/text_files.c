#include "support/text_files.h"

#include "support/check.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *format_into(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text->bytes, sizeof text->bytes, format, arguments);
    va_end(arguments);
    CHECK_BETWEEN(length, 0, sizeof text->bytes - 1);
    return text->bytes;
}

struct text read_text(const char *path) {
    struct text text = {""};
    int file = MUST(open(path, O_RDONLY));
    MUST(read(file, text.bytes, sizeof text.bytes - 1));
    MUST(close(file));
    return text;
}

void write_text(const char *path, const char *text) {
    int file = MUST(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644));
    CHECK_EQUAL(write(file, text, strlen(text)), strlen(text));
    MUST(close(file));
}

long kernel_detail(int descriptor, const char *name) {
    struct text details = read_text(FORMAT("/proc/self/fdinfo/%d", descriptor));
    const char *line = strstr(details.bytes, FORMAT("%s:", name));
    CHECK(line);
    return strtol(line + strlen(name) + 1, NULL, 0);
}
